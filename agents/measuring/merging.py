"""Taking results apart into their games, and putting games of several runs together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, product
from operator import itemgetter
from typing import NamedTuple, TypeVar

from agents.matches.outcomes import MAX_AGENTS, Failure, GameResult, SeatLuck
from agents.matches.schedules import GameKey
from agents.measuring.contents import ResultContents
from anachrony_env import AnachronyError

_Kind = TypeVar("_Kind", bound=ResultContents)
UNEQUAL_GAMES = (
    "The agents did not all play the same seeds and opponents. Only paired differences and ratings "
    "compare them fairly, and the former need seeds that both played"
)


class KeptGame(NamedTuple):
    """All that results hold of one game."""

    result: GameResult | Failure
    seconds: Sequence[float]
    """The CPU time of each seat."""
    luck: tuple[SeatLuck, ...]

    @property
    def key(self) -> GameKey:
        game = self.result.forfeit if isinstance(self.result, Failure) else self.result
        if game is None:
            raise AnachronyError("a file of version 1 does not say who played its failed games")
        return GameKey(game.setup, game.seed, tuple(s.agent for s in game.seats if s.path))

    def numbered(self, number: int) -> "KeptGame":
        result = replace(self.result, number=number)
        if isinstance(result, Failure) and result.forfeit:
            result = replace(result, forfeit=replace(result.forfeit, number=number))
        return self._replace(result=result)


def games_in(results: ResultContents) -> Iterator[KeptGame]:
    """Each agent's time is shared out by its moves."""
    pace = results.milliseconds_per_move()
    ended: list[GameResult | Failure] = [*results.games, *results.failures]
    for game in sorted(ended, key=lambda game: game.number):
        seats = game.seats if isinstance(game, GameResult) else ()
        seconds = [pace.get(seat.agent, 0) * seat.counts.get("moves", 0) / 1000 for seat in seats]
        yield KeptGame(game, seconds, results.luck.get(game.number, ()))


def with_games(plan: _Kind, games: Sequence[KeptGame]) -> _Kind:
    """`plan`, with these games in place of its own."""
    seeds = [game.result.seed for game in games] or plan.seeds
    seconds = dict.fromkeys(plan.agents, 0.0)
    for game, by_seat, _ in games:
        if isinstance(game, GameResult):
            for seat, taken in zip(game.seats, by_seat, strict=False):
                if seat.path:
                    seconds[seat.agent] += taken
    return replace(
        plan,
        seeds=(min(seeds), max(seeds)),
        games=tuple(game for game, _, _ in games if isinstance(game, GameResult)),
        failures=tuple(game for game, _, _ in games if isinstance(game, Failure)),
        seconds=seconds,
        luck={game.number: luck for game, _, luck in games if luck},
    )


def difference_between(one: ResultContents, other: ResultContents) -> str | None:
    """Why the games of two runs do not belong together, if they do not."""
    ours = _conditions(one)
    theirs = _conditions(other)
    # A fingerprint follows from the options, which say more.
    for key in sorted(ours | theirs, key=lambda key: key.startswith("fingerprint")):
        if ours.get(key) != theirs.get(key):
            old, new = (f"{each.get(key) or 'not set'}"[:200] for each in (ours, theirs))
            return f"{key} was {old}, and is now {new}"
    for name in filter(one.agents.__contains__, other.agents):
        checksums = {part.checksums[name] for part in (one, other) if name in part.checksums}
        lasting_names = {part.built_in.get(name) for part in (one, other)}
        if len(checksums) < 2 and one.adaptations.get(name) != other.adaptations.get(name):
            return f"{name} was adapted in another way, such as with another budget"
        if len(checksums) > 1 or len(lasting_names) > 1:
            return f"{name} has other weights or code, or options; give another agent another label"
    return None


def _conditions(results: ResultContents) -> dict[str, object]:
    conditions: dict[str, object] = {
        "kind": results.kind,
        "rungs": [rung.title for rung in results.rungs],
        "suite_version": results.suite_version,
        "time_limit": results.time_limit,
        "deal_leaders": "unknown" if results.deal_leaders is None else results.deal_leaders,
        "adjust_luck": results.judge and f"judged by {results.judge}",
    }
    for name, setup in zip(results.setup_names, results.setups, strict=True):
        where = f" of setup {name}" * (len(results.setups) > 1)
        options = {**setup.config, "fingerprint": setup.fingerprint}
        conditions |= {key + where: value for key, value in options.items() if value}
    return conditions


def machines_of(parts: Iterable[ResultContents]) -> tuple[dict[str, str], ...]:
    machines = (machine for part in parts for machine in part.machines)
    return tuple({str(machine): machine for machine in machines}.values())


def merged(parts: Sequence[_Kind], names: Sequence[object]) -> _Kind:
    """`names` are what an error calls the parts."""
    if not parts:
        raise AnachronyError("name at least one result to merge")
    games: dict[GameKey, KeptGame] = {}
    for place, part in enumerate(parts):
        refusal = f"{names[place]} cannot be merged with"
        for name, earlier in zip(names, parts[:place], strict=False):
            if difference := difference_between(earlier, part):
                raise AnachronyError(f"{refusal} {name}: {difference}")
        for game in games_in(part):
            if games.setdefault(game.key, game).numbered(0).result != game.numbered(0).result:
                players = " against ".join(game.key.lineup)
                raise AnachronyError(
                    f"{refusal} those before it: {players} played seed {game.key.seed} differently"
                )
    agents = tuple(dict.fromkeys(name for part in parts for name in part.agents))
    if len(agents) > MAX_AGENTS:
        raise AnachronyError(f"results hold up to {MAX_AGENTS} agents, not {len(agents)}")
    remarks = [remark for part in parts for remark in part.remarks if remark != UNEQUAL_GAMES]
    seeds = {(key.setup, key.seed) for key in games}
    met = {(key.setup, key.seed, pair) for key in games for pair in product(key.lineup, repeat=2)}
    is_solo = all(len(key.lineup) == 1 for key in games)
    if len(met) < len(seeds) * len(agents) ** (1 if is_solo else 2):
        remarks.append(UNEQUAL_GAMES)
    plan = replace(
        parts[-1],
        agents=agents,
        planned=max(len(games), *(part.planned for part in parts)),
        built_in={name: each for part in parts for name, each in part.built_in.items()},
        checksums={name: each for part in parts for name, each in part.checksums.items()},
        adaptations={name: each for part in parts for name, each in part.adaptations.items()},
        machines=machines_of(parts),
        only=None,
        verdict=None,
        remarks=tuple(dict.fromkeys(remarks)),
    )
    # As in one run, the setups take turns.
    turns = {
        (setup, seed): turn
        for _, own in groupby(sorted(seeds), key=itemgetter(0))
        for turn, (setup, seed) in enumerate(own)
    }
    in_order = sorted(games, key=lambda key: (turns[key.setup, key.seed], key.setup))
    return with_games(plan, [games[key].numbered(number) for number, key in enumerate(in_order)])
