"""Expert iteration for a value network: TD(λ) in which some decisions are searched."""

from anachrony_env import GameConfig
from training.expert_iteration.settings import ExpertIterationSettings
from training.learner import Setup
from training.td.learner import TDLearner
from training.td.selfplay import SelfPlayOptions


class ValueIteration(TDLearner):
    settings: ExpertIterationSettings

    def __init__(self, settings: ExpertIterationSettings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self._budget = self.agent().rollout_budget(settings.simulations, turns=None)

    def options_for(self, game: GameConfig) -> SelfPlayOptions:
        options = super().options_for(game)
        options.search_share = self.settings.search_share
        options.budget = self._budget
        return options
