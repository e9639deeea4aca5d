"""The review of a finished game, which takes too long for a page to wait for it."""

import weakref

from agents.matches.threads import GameExecutor
from anachrony_app.table.players import is_human
from anachrony_env.records import GameRecord


class BackgroundReview:
    """Reviews the people's moves. It stops when it is dropped, or when the program ends."""

    def __init__(self, record: GameRecord) -> None:
        executor = GameExecutor(1)
        weakref.finalize(self, executor.shutdown)
        self.record = record
        self.page = executor.submit(_reviewed_page, record)


def _reviewed_page(record: GameRecord) -> str:
    from agents.reviewing.page import replay_page
    from agents.reviewing.run import review  # slow to import, and few games need it

    people = filter(is_human, record.players)
    return replay_page(record, review(record, players=people, progress=False))
