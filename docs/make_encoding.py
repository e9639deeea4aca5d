"""Write the tables of `encoding.md` and `features.md` from the code. Run by `make docs`."""

import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from anachrony_env import ACTION_NAMES, ENCODING_VERSION
from anachrony_env.encoding import views
from anachrony_env.encoding.blocks import BLOCKS, Block
from anachrony_env.encoding.features import Features
from anachrony_env.encoding.features.components import ComponentFeatures
from anachrony_env.encoding.layouts import Field, Layout, fields_of
from anachrony_env.encoding.observation import layout_for
from anachrony_env.native.record import Record, Repeated, size_of
from anachrony_env.rules.moves import ACT_OF, MOVE_NAMES, Act

PAGE = Path(__file__).with_name("encoding.md")
FEATURES_PAGE = PAGE.with_name("features.md")
MARK = "<!-- `make docs` writes everything below. -->\n"


def _table(heading: str, columns: str, rows: Iterable[Iterable[object]]) -> str:
    lines = [columns.split(", "), ["---"] * (columns.count(",") + 1), *rows]
    return f"{heading}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def _meaning(view: type[Record], name: str) -> str:
    """The comment on a field in the source."""
    *parents, leaf = name.split(".")
    for parent in parents:
        spec = view.SPECS.get(parent, view)  # a part that is no field names one of several things
        view = spec.item if isinstance(spec, Repeated) else spec  # type: ignore[assignment]
    module = inspect.getsource(sys.modules[view.__module__])
    source = module.partition(f"class {view.__name__}(")[2].partition("\nclass")[0]
    comment = re.search(rf"^    {leaf}: (?:(?!\n    \w+: )[^#])*# (.*)", source, re.MULTILINE)
    if comment is None:
        raise LookupError(f"{view.__name__}.{leaf} needs a comment")
    return comment[1]


def _block(name: str, view: type[Record], fields: list[Field]) -> str:
    start = fields[0].start
    seats = [field.start for field in fields if re.search(r"seats\.1\.", field.name)]
    firsts = [field.start for field in fields if re.search(r"seats\.0\.", field.name)]
    heading = f"### {name.replace('_', ' ').capitalize()} block: {fields[-1].stop - start} values"
    if seats:
        heading += (
            f"\n\n`seats.1` to `seats.3` repeat `seats.0`, every {seats[0] - firsts[0]} values."
        )
    rows = (
        (
            f"`{field.name}`",
            field.start - start,
            " x ".join(map(str, field.shape)) or 1,
            f"{field.low} to {field.high}",
            _meaning(view, field.name.removeprefix(f"{name}.")),
        )
        for field in fields
        if not re.search(r"seats\.[1-9]", field.name)
    )
    return _table(heading, "Field, Offset, Shape, Range, Meaning", rows)


def _first_of_each_view() -> list[Block]:
    return [block for block in BLOCKS if block is next(b for b in BLOCKS if b.view is block.view)]


def _moves(moves: range) -> Iterator[tuple[object, ...]]:
    for act, group in groupby(moves, ACT_OF.__getitem__):
        ids = list(group)
        span = f"{ids[0]} to {ids[-1]}" if len(ids) > 1 else ids[0]
        kind = Act(act).name.replace("_", " ").capitalize()
        yield span, kind, ", ".join(f"`{MOVE_NAMES[move]}`" for move in ids)


def _features() -> Iterator[str]:
    layout = layout_for(0, "features")
    yield f"## Fields\n\nThe features are {layout.size:,} values.\n"
    yield from _parts(Features)
    yield (
        f"## The component values\n\n`features+components` has {size_of(ComponentFeatures):,} more"
        " values, whose names start with `components.`. The `boards` go clockwise from the"
        " observer, `offered` is the buildings on top of the stacks, and `built` those on its"
        " own spots.\n"
    )
    yield from _parts(ComponentFeatures)


def _parts(view: type[Record]) -> Iterator[str]:
    layout = Layout(tuple(fields_of(view)), action_count=0)
    entities = {entity.name: entity for entity in layout.entities}
    for part, group in groupby(layout.fields, lambda field: field.name.partition(".")[0]):
        fields, heading, prefix = list(group), f"### `{part}`", f"{part}."
        if part == "decision":
            yield f"{heading}\n\nThese are as in [the raw observation](encoding.md).\n"
            continue
        if entity := entities.get(part):
            prefix = f"{part}.{entity.keys[0]}."
            fields = [field for field in fields if field.name.startswith(prefix)]
            span = f"from `{entity.keys[0]}` to `{entity.keys[-1]}`"
            heading += f"\n\nThere are {len(entity.keys)}, {span}, with {entity.size} values each."
        if part in ("offered", "built"):
            yield f"{heading} They have the fields of `buildings`.\n"
            continue
        rows = (
            (
                f"`{field.name.removeprefix(prefix)}`",
                " x ".join(map(str, field.shape)) or 1,
                f"{field.low} to {field.high}",
                _meaning(view, field.name),
            )
            for field in fields
        )
        yield _table(heading, "Field, Shape, Range, Meaning", rows)


def _rewritten(page: Path, parts: Iterable[str]) -> str:
    return "\n".join([page.read_text(encoding="utf-8").partition(MARK)[0] + MARK, *parts])


def features_page() -> str:
    return _rewritten(FEATURES_PAGE, _features())


def page() -> str:
    base, actions = layout_for(0).fields, len(ACTION_NAMES)
    parts = [
        f"## Observation fields\n\nThis is encoding version {ENCODING_VERSION}.\n",
        _block("base", views.BaseView, list(base)),
        *(
            _block(
                name, view, [f for f in layout_for(bits).fields if f.name.startswith(f"{name}.")]
            )
            for name, bits, view, _ in _first_of_each_view()
        ),
        _table(f"## The {actions} actions", "Ids, Kind, Names in order", _moves(range(actions))),
        _table(
            "## Chance outcomes and added moves",
            "Ids, Kind, Names in order",
            _moves(range(actions, len(MOVE_NAMES))),
        ),
    ]
    return _rewritten(PAGE, parts)


if __name__ == "__main__":
    for file, text in ((PAGE, page()), (FEATURES_PAGE, features_page())):
        file.write_text(text, encoding="utf-8", newline="\n")
        print(file)
