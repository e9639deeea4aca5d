"""Expert iteration for a value network: TD(λ) in which some decisions are searched."""

from agents.base import Agent
from agents.value import ValueAgent
from training.expert_iteration.settings import ExpertIterationSettings
from training.td.learner import TDLearner
from training.td.selfplay import SelfPlayOptions


class ValueIteration(TDLearner):
    settings: ExpertIterationSettings

    def options_for(self, opponent: Agent | None) -> SelfPlayOptions:
        options = super().options_for(opponent)
        options.search_share = self.settings.search_share
        options.budget = ValueAgent.rollout_budget(self.settings.simulations, turns=None)
        return options
