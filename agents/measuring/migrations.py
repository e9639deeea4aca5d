"""The format of a result file, with the way from each earlier version to the next."""

from typing import Any

from agents.datasets.migrations import without_forfeits
from agents.measuring.reports import tables
from agents.measuring.statistics import estimates
from anachrony_env.io.formats import Format
from anachrony_env.io.modules import add_moved_modules


def _with_remarks(old: dict[str, Any]) -> dict[str, Any]:
    """Before version 3, a run that stopped kept whichever games had ended."""
    games = old.get("games")
    failures = old.get("failures")
    if not isinstance(games, list) or not isinstance(failures, list):
        return old  # validation will name the damage
    if old.get("planned") == len(games) + len(failures):
        return old
    return old | {"remarks": ["Short games ended first, so these figures may be biased"]}


def with_origins(old: dict[str, Any]) -> dict[str, Any]:
    """Before version 4, only the release was recorded, and not whether a study dealt Leaders."""
    return old | {
        "checksums": {},
        "machines": ({"anachrony": old.get("version")},),
        "deal_leaders": None if old.get("kind") == "study" else False,
        "adaptations": {},
        "luck": {},
    }


FORMAT = Format("anachrony-results", [without_forfeits, _with_remarks, with_origins])

# A pickled `Results` holds its tables, under the names that their modules once had.
add_moved_modules(
    {
        "agents.measuring.estimates": {"Estimate": estimates.Estimate},
        "agents.measuring.tables": {
            "ResultTable": tables.ResultTable,
            "TableColumn": tables.TableColumn,
        },
    }
)
