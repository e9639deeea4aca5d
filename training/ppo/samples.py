"""What an update needs of each decision. It is no more, since it may travel from a Ray actor."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from agents.networks.mlp import OUTCOME, SCORES
from anachrony_env.native.record import Floats, Int8s, Int64s
from training.collecting.packing import Lists, Packed, Packing, joined_rows
from training.collecting.trajectories import Decisions


class Samples(NamedTuple):
    """One row for each decision, segment by segment. The first five are as in `Decisions`."""

    changes: Lists
    firsts: Int8s
    legal: Lists
    actions: Int64s
    log_probabilities: Floats
    future_returns: Floats
    """The critic's targets: the returns, less what was already earned."""
    outcomes: Floats
    """The return of the seat's outcome."""
    outcome_advantages: Floats
    score_advantages: Floats

    @staticmethod
    def of(decisions: Decisions, returns: Floats) -> "Samples":
        errors = returns - decisions.values
        return Samples(
            changes=decisions.changes,
            firsts=decisions.firsts,
            legal=decisions.legal,
            actions=decisions.actions,
            log_probabilities=decisions.log_probabilities,
            future_returns=returns - decisions.earned,
            outcomes=returns[:, OUTCOME].copy(),
            outcome_advantages=errors[:, OUTCOME].copy(),
            score_advantages=errors[:, SCORES].sum(1),
        )

    def packed(self, packing: Packing) -> Packed:
        return packing.packed(self.changes, self.firsts, self.legal)

    def rows(self, chosen: Int64s) -> "Samples":
        return Samples._make(column.take(chosen, axis=0) for column in self)

    @staticmethod
    def joined(parts: "list[Samples]", each: Callable[..., Iterable[Any]]) -> "Samples":
        """`each` is the `map` that goes over the columns."""
        return Samples._make(each(joined_rows, zip(*parts, strict=True)))
