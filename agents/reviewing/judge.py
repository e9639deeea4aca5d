"""What a judge can say of a position or a record."""

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent
from agents.matches.luck import JUDGE, luck_in
from agents.reviewing.games import LuckyEvent
from agents.scores import margins_of
from agents.search.base import Search
from agents.search.lookahead.move_values import next_seed
from agents.search.lookahead.rollouts import LANE_SIZE, SearchProgress, play_lanes
from agents.search.lookahead.unit import LOOKAHEAD
from agents.search.sequential_halving import make_budget
from agents.value import RIVAL_TEMPERATURE, ValueAgent
from anachrony_env import AnachronyError, BatchEnv, Game
from anachrony_env.native.threads import spread
from anachrony_env.records import GameRecord
from anachrony_env.render.words.moves import is_free_action, move_name
from anachrony_env.render.words.terms import seat_name
from anachrony_env.rules.moves import MOVE_NAMES
from anachrony_env.rules.vocabulary import Do

WORLDS_PER_SEED = 4
"""The lookaheads of one call share a seed, and so a bias, which an interval would not show."""


def value_network_of(agent: Agent) -> ValueAgent | None:
    player = agent.player if isinstance(agent, Search) else agent
    return player if isinstance(player, ValueAgent) else None


class Judge:
    """The agent picks the best move. Its value network plays the rollouts and rates the luck."""

    def __init__(self, agent: Agent, threads: int = 1) -> None:
        if (network := value_network_of(agent)) is None:
            raise AnachronyError(
                f"{agent.name} cannot judge a game: that takes a value network, such as {JUDGE} "
                f"or a checkpoint of TD learning, or a search over one, such as {JUDGE}@32"
            )
        self.agent = agent
        self.network = network
        self.threads = threads

    def best_move(self, game: Game, seed: int) -> int:
        return self.agent.with_seed(seed).act(game)

    def rest_of_turn(self, game: Game, move: int, seed: int) -> list[int]:
        """The choices that follow a move, up to the turn's end or to a roll or a draw."""
        if game.state.task.kind in (Do.WARP, Do.DRAFT):  # what follows depends on secrets
            return []
        player = self.network.with_seed(seed)
        line = game.clone()
        rest: list[int] = []
        has_action_left = False
        while True:
            if line.state.task.kind == Do.TURN:
                has_action_left = is_free_action(line, move)
            line.step(move)
            is_new_turn = line.state.task.kind == Do.TURN and not has_action_left
            if is_new_turn or (line.seat, line.state.phase) != (game.seat, game.state.phase):
                return rest
            move = player.act(line)
            rest.append(move)

    def gains(
        self, game: Game, move: int, over: int, rollouts: int, eras: int, seed: int
    ) -> NDArray[np.float64]:
        """By how much `move` beats `over` in each of some redrawn games, in VP of the margin.

        Both meet the same luck, and the network plays every seat for so many more Eras.
        """
        settings = self.network.settings
        budget = make_budget(
            rollouts, eras=eras, breadth=settings.breadth, rival_temperature=RIVAL_TEMPERATURE
        )
        net = self.network.network_for(game.config).buffer
        lanes = np.zeros(self.threads * LANE_SIZE, np.int8)
        progress = SearchProgress()
        candidates = progress.halving.ranked
        candidates.moves[0] = move
        candidates.moves[1] = over
        candidates.count = 2
        gains: list[float] = []
        while due := min(rollouts - len(gains), WORLDS_PER_SEED):
            progress.worlds_due = due
            luck = next_seed(seed, len(gains))
            shared = settings, budget, net, game.state, game.box, luck, progress, lanes
            spread(LOOKAHEAD.compiled(play_lanes), self.threads, self.threads, *shared)
            ends = progress.outcomes
            gains += [ends[world].value - ends[due + world].value for world in range(due)]
        return np.array(gains)

    def luck(self, record: GameRecord) -> list[LuckyEvent]:
        found = luck_in(record, self.network)
        by_place = dict(zip(found.places.tolist(), found.margins.tolist(), strict=True))
        return [
            LuckyEvent(
                number=place + 1,
                outcome=MOVE_NAMES[move],
                text=_outcome_text(game, move),
                luck=tuple(round(vp, 3) for vp in by_place[place][: record.config.players]),
            )
            for place, (game, move) in enumerate(record.replay())
            if place in by_place
        ]

    def margins(self, record: GameRecord) -> dict[int, list[float]]:
        """Each seat's expected final margin at each choice, by the number of moves before it."""
        games = [*(game for game, _ in record.replay()), record.last_position()]
        choices = {played: game for played, game in enumerate(games) if not game.is_chance}
        if not choices:
            return {}
        scores = self.network.values(BatchEnv.from_games(choices.values()))
        margins = margins_of(scores[:, : games[0].state.seat_count])
        return dict(zip(choices, margins.tolist(), strict=True))


def _outcome_text(game: Game, move: int) -> str:
    seat = game.state.task.seat
    return (f"{seat_name(game.state, seat)}: " if seat >= 0 else "") + move_name(game, move)
