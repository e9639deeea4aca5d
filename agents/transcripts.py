"""What a language model was asked in one game and what it replied, as JSON Lines for training."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from anachrony_env import Game
from anachrony_env.io.formats import Format
from anachrony_env.io.paths import FilePath, as_path
from anachrony_env.io.writing import fresh_folder, write_atomically

FORMAT = Format("anachrony-transcript")
USAGE = ("calls", "prompt_characters", "reply_characters")
TABLE_HEADING = "# The table"
"""In a prompt, it follows the part that is the same for every move."""


def chat_messages(prompt: str) -> list[dict[str, str]]:
    """A `prompt` as a system message with the rules, which never change, and a user's message."""
    rules, heading, rest = prompt.partition(f"\n\n{TABLE_HEADING}\n")
    if not heading:
        return [{"role": "user", "content": prompt}]
    return [
        {"role": "system", "content": rules},
        {"role": "user", "content": heading.lstrip() + rest},
    ]


@dataclass(frozen=True)
class Call:
    """One prompt, and what came of it."""

    seat: int
    era: int
    prompt: str
    reply: str
    action: str | None = None
    """The name of the move that the reply gave."""
    error: str | None = None
    """Why it gave none."""

    @property
    def usage(self) -> dict[str, int]:
        return dict(zip(USAGE, (1, len(self.prompt), len(self.reply)), strict=True))


@dataclass(frozen=True)
class SeatOutcome:
    win: float
    score: int
    margin: float
    failed: bool


class Transcript:
    """The calls to a model in one game, and how that game ended."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self._seed: int | None = None
        self._outcomes: list[SeatOutcome] = []

    @property
    def usage(self) -> dict[str, int]:
        """The number of `calls`, with their `prompt_characters` and `reply_characters`."""
        return {key: sum(call.usage[key] for call in self.calls) for key in USAGE}

    def finish(self, game: Game, failed: bool = False) -> None:
        """Note the outcome.

        Args:
            game: The game as it ended.
            failed: Whether a seat forfeits it. A game that was cut short has failed too. Then
                nobody has won, and all keep the VP that they had.
        """
        failed = bool(failed) or not game.is_over
        scores = game.scores()
        wins = game.win_shares()
        self._seed = game.seed
        self._outcomes = [
            SeatOutcome(
                win=0.0 if failed else wins[seat],
                score=scores[seat],
                margin=margin,
                failed=failed,
            )
            for seat, margin in enumerate(game.rewards("margin"))
        ]

    def save(self, path: FilePath) -> None:
        """Write a line to `path` for each move that the model chose.

        The calls that gave no move go to a file of the same name in the folder `refused` beside
        it, so that nobody trains on them by mistake.
        """
        file = as_path(path)
        refused = file.parent / "refused" / file.name
        self._write(file, answered=True)
        if any(call.error for call in self.calls):
            self._write(refused, answered=False)
        else:
            refused.unlink(missing_ok=True)  # it was of the game whose file is now replaced

    def _write(self, file: Path, answered: bool) -> None:
        fresh_folder(file.parent)
        lines = [
            self._line(number, call)
            for number, call in enumerate(self.calls)
            if (call.error is None) == answered
        ]
        write_atomically(file, "".join(lines))

    def _line(self, number: int, call: Call) -> str:
        reply = {"role": "assistant", "content": call.reply}
        fields = {
            **FORMAT.header,
            "seed": self._seed,
            "seat": call.seat,
            "era": call.era,
            "call": number,
            **({"action": call.action} if call.error is None else {"error": call.error}),
            "outcome": asdict(self._outcomes[call.seat]) if self._outcomes else None,
            "messages": [*chat_messages(call.prompt), reply],
        }
        return json.dumps(fields) + "\n"
