"""Learning curves: the win rate and the mean score of a run's evaluations, as PNG pictures."""

import io
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from anachrony_env.config import PATHS

Rows: TypeAlias = Sequence[Mapping[str, float]]
CAVEAT_INCHES = 0.15


class _Curve(NamedTuple):
    label: str
    rows: Rows
    suffix: str = ""
    """Of the logged names, as in `evaluation/score/harmony`."""
    is_bold: bool = False


def curves_by_path(rows: Rows, caveats: Sequence[str]) -> bytes:
    paths = [_Curve(path.title(), rows, f"/{path}") for path in PATHS]
    return _picture([*paths, _Curve("Mean", rows, is_bold=True)], caveats)


def curves_by_seed(runs: Mapping[int, Rows], caveats: Sequence[str]) -> bytes:
    return _picture([_Curve(f"Seed {seed}", rows) for seed, rows in runs.items()], caveats)


def _picture(curves: Sequence[_Curve], caveats: Sequence[str]) -> bytes:
    figure = Figure(figsize=(10, 4 + CAVEAT_INCHES * len(caveats)), layout="constrained")
    if caveats:
        figure.supxlabel("\n".join(caveats), fontsize="small", parse_math=False, wrap=True)
    for place, measure in enumerate(("win_rate", "score"), 1):
        axes = figure.add_subplot(1, 2, place)
        for curve in curves:
            key = f"evaluation/{measure}{curve.suffix}"
            if points := [(row["steps"], row[key]) for row in curve.rows if key in row]:
                color, width = ("black", 2) if curve.is_bold else (None, 1)
                steps, values = zip(*points, strict=True)
                axes.plot(steps, values, ".-", label=curve.label, color=color, linewidth=width)
        axes.set(xlabel="steps", ylabel=measure.replace("_", " "))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))  # whole numbers would overlap
        axes.grid(alpha=0.3)
    if 0 < len(axes.lines) <= len(rcParams["axes.prop_cycle"]):  # beyond that, colours repeat
        axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
