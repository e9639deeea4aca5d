"""The folders that get a run's records and transcripts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agents.matches.outcomes import Failure, GameResult
from agents.matches.referee import PlayedGame
from agents.measuring.contents import ResultContents
from agents.measuring.merging import KeptGame
from anachrony_env import AnachronyError
from anachrony_env.io.paths import FilePath, as_path, unused
from anachrony_env.io.writing import fresh_folder, write_atomically
from anachrony_env.records import GameRecord


@dataclass(frozen=True)
class GameFolders:
    records: FilePath | None
    transcripts: FilePath | None

    def make(self, plan: ResultContents, earlier: Sequence[ResultContents]) -> None:
        """They may hold the files of the run that is resumed, if its games keep their numbers."""
        goes_on = (plan.agents, plan.seeds[0]) in ((run.agents, run.seeds[0]) for run in earlier)
        for folder, ending in (self.records, "json"), (self.transcripts, "jsonl"):
            if folder is not None:
                fresh_folder(folder, *([] if goes_on else [f"game-*-seed-*.{ending}"]))

    def check_records(self, reused: Iterable[KeptGame]) -> None:
        """Another run on these seeds has files of the same names, so one is read."""
        if self.records is None:
            return
        for result, _, _ in reused:
            file = as_path(self.records) / f"{_stem(result)}.json"
            if isinstance(result, GameResult) and file.exists():
                scores = GameRecord.load(file).last_position().scores()
                if list(scores) != [seat.score for seat in result.seats]:
                    raise AnachronyError(f"{file}: is of another run; choose another folder")
                return

    def write_record(self, played: PlayedGame) -> None:
        if self.records is not None and played.record:
            write_atomically(as_path(self.records) / f"{_stem(played.result)}.json", played.record)

    def remove_record(self, game: KeptGame) -> None:
        if self.records is not None:
            (as_path(self.records) / f"{_stem(game.result)}.json").unlink(missing_ok=True)

    def write_transcripts(self, played: PlayedGame) -> None:
        """They cost money, so none is ever replaced."""
        if self.transcripts is not None:
            for seat, transcript in played.transcripts.items():
                name = f"{_stem(played.result)}-seat-{seat}.jsonl"
                transcript.save(unused(as_path(self.transcripts) / name))


def _stem(game: GameResult | Failure) -> str:
    return f"game-{game.number:06}-seed-{game.seed}"
