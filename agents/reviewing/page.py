"""A replay's web page, with all that an agent and a review can say of the game."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from agents.loading import AgentLike, load
from agents.matches.luck import JUDGE
from agents.reviewing.games import LuckyEvent, ReviewedMove, luck_of, luckiest
from agents.reviewing.judge import Judge, value_network_of
from anachrony_env import AnachronyError, Game
from anachrony_env.encoding.actions import move_id
from anachrony_env.records import GameRecord
from anachrony_env.render.replay import Commentary, Remark, replay_html
from anachrony_env.render.words.terms import seat_name
from anachrony_env.rules.moves import MOVE_NAMES

if TYPE_CHECKING:  # it is slow to import, and a plain replay does without
    from agents.reviewing.reviews import Review

SHOWN_EVENTS = 10


def replay_page(
    record: GameRecord, review: "Review | None" = None, agent: AgentLike = JUDGE
) -> str:
    """A record as one web page, with the chances of winning, the expected margin and the luck.

    Args:
        record: The game.
        review: A review of this game alone, whose mistakes the page then shows.
        agent: Who estimates. Any but a value network or a search over one gives only the chances.
    """
    player = load(agent)
    player.check(record.config)
    if player.win_chances(Game(record.config, record.seed)) is None:
        raise AnachronyError(f"{player.name} does not estimate the chances of winning")
    if review is not None and not _is_of(review, record):
        raise AnachronyError("review: the page needs a review of this one game")
    can_judge = review is not None or value_network_of(player) is not None
    return replay_html(
        record,
        player.win_chances,
        note=f"by {player.name}",
        smooth=player.as_network() is None,
        caveats=player.caveats(record.config),
        commentary=_commentary(record, Judge(player), review) if can_judge else None,
    )


def _is_of(review: "Review", record: GameRecord) -> bool:
    told = {(move.number, move.played) for move in review.moves}
    told |= {(event.number, event.outcome) for game in review.games for event in game.events}
    played = set(enumerate((MOVE_NAMES[move] for move in record.moves), 1))
    return len(review.games) == 1 and told <= played


def _commentary(record: GameRecord, judge: Judge, review: "Review | None") -> Commentary:
    events = judge.luck(record) if review is None else review.games[0].events
    return Commentary(
        margins=judge.margins(record),
        luck=[
            Remark(event.number, event.seat, event.luck[event.seat])
            for event in luckiest(events, SHOWN_EVENTS)
        ],
        mistakes=None if review is None else [_mistake(move) for move in review.mistakes],
        summary=list(_summary(record, events, review)),
    )


def _mistake(move: ReviewedMove) -> Remark:
    return Remark(
        number=move.number,
        seat=move.seat,
        vp=-move.loss,
        detail=f"Mistake: it loses {move.loss:.1f} VP ({move.low:.1f} to {move.high:.1f})",
        better=tuple(move_id(name) for name in (move.best, *move.rest_of_turn)),
    )


def _summary(
    record: GameRecord, events: Sequence[LuckyEvent], review: "Review | None"
) -> Iterator[str]:
    end = record.last_position()
    for seat in range(record.config.players):
        text = f"{seat_name(end.state, seat)} had {luck_of(events, seat):+z.1f} VP of luck"
        if review is None or seat not in review.games[0].seats:
            yield f"{text}."
            continue
        player = review.of_seat(seat)
        value, low, high, _ = player.loss
        yield f"{text}, and lost {value:z.1f} VP ({low:z.1f} to {high:z.1f}) by choices."
        yield from (f"• {habit.name} cost {habit.loss.value:.1f} VP." for habit in player.habits)
