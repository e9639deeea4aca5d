"""The options that every measurement takes."""

from collections.abc import Sequence
from typing import TypedDict

from anachrony_env import AnachronyError
from anachrony_env.errors import unknown
from anachrony_env.io.paths import FilePath


class RunOptions(TypedDict, total=False):
    """How the games are played. `only`, `time_limit` and `batch_size` can change the results."""

    threads: int | None
    """By default one for each core, up to 8, or one where a user's bot has a time limit."""
    ray: str | None
    """The address of a Ray cluster to play on, in place of threads."""
    records: FilePath | None
    """A folder that gets a record of each game, failed ones too."""
    transcripts: FilePath | None
    """A folder that gets a transcript of each text agent's game, failed ones too."""
    only: int | None
    """Play just this seed of the schedule, to repeat a failure."""
    progress: bool
    """Show a bar on a terminal, as it does by default."""
    time_limit: float | None
    """Seconds for one move, after which the agent loses the game. By default there is none."""
    batch_size: int | None
    """The most games that an agent moves in at once. With 1 or a time limit, `act` makes each."""
    adjust_luck: bool
    """Judge the luck of each game, so that margins and win rates can be given without it."""
    save: FilePath | None
    """The result file. Until it is whole, a folder beside it keeps what has been played."""
    resume: bool
    """Play only the games that the run for `save` lacks. It may have had fewer games or agents."""
    until_decided: bool
    """Stop as soon as a sequential test has a `verdict` on two agents. A study does not take it."""
    decide_by: str | None
    """What that test compares: `"margin"`, the default for solo games, or else `"win_rate"`."""
    tolerance: float | None
    """A smaller difference may count as none. By default it is 1 VP, or a win rate of 0.05."""


def check_options(options: RunOptions, kind: str, agents: Sequence[str]) -> None:
    """Refuse those that are unknown, or that do not go together."""
    for key in options.keys() - RunOptions.__annotations__.keys():
        raise AnachronyError(unknown("option", key, RunOptions.__annotations__))
    given = {key for key, value in options.items() if value is not None and value is not False}
    for key in given & {"decide_by", "tolerance"}:
        if "until_decided" not in given:
            raise AnachronyError(f"{key} needs until_decided")
    for key in given & {"resume", "until_decided"}:
        if "only" in given:
            raise AnachronyError(f"give only one of {key} and only")
    if "resume" in given and "save" not in given:
        raise AnachronyError("resume needs save, the result file of the run that is to go on")
    if "until_decided" in given and kind == "study":
        raise AnachronyError("until_decided: a study plays all its games; use solo or arena")
    if "until_decided" in given and len(agents) != 2:
        hint = "; a label tells two copies apart" * (len(agents) == 1)
        raise AnachronyError(f"until_decided compares two agents, not {len(agents)}{hint}")
