"""What a study's report leads with: whether the agents adapted, what changed, and its effect."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from agents.matches.stored import RecordedSetup
from agents.measuring.adaptations import Adaptation
from agents.measuring.reports.marks import CellPlace, marked
from agents.measuring.reports.markup import plural
from agents.measuring.reports.summaries import AGENT
from agents.measuring.reports.tables import SETUPS, Cell, ResultTable, TableColumn
from anachrony_env import GameConfig
from anachrony_env.components.printed import printed_values
from anachrony_env.io.spelling import printable
from anachrony_env.records import MAX_NAME
from anachrony_env.render.words.terms import card_name, sentence, title
from anachrony_env.rules.names import TILES

Adaptations: TypeAlias = Mapping[str, Adaptation | None]

_EFFECTS = ("win_rate_change", "margin_change", "score_change", "build_rate_change")
_SUBJECTS = ("building", "superproject", "path", "leader", "evacuation", "category")
"""The labels of the rows that a component's key can name."""
_CATEGORIES = {"evacuations": "evacuation", "conditions": "endgame_conditions"}
_OPPONENTS = {"revised_chronobot": "the revised Chronobot", "chronossus": "the Chronossus"}


def opening(setups: Sequence[RecordedSetup], adaptations: Adaptations) -> list[str]:
    """The first lines of the report."""
    lines = []
    if adaptations:
        lines.append(" ".join(_treatment(*each) for each in adaptations.items()))
    elif len(setups) > 1 or setups[0].config.get("components"):
        lines.append("Not adapted: no agent was fine-tuned for this study, so each plays as it is.")
    solo = {name: each for name, each in zip(SETUPS, map(_opponent, setups), strict=False) if each}
    if len(solo) == len(setups) and len({*solo.values()}) == 1:
        lines.append(f"The solo opponent is {solo['A']}.")
    elif solo:
        lines.append(f"The solo opponent is {' and '.join(f'{solo[x]} in {x}' for x in solo)}.")
    return lines


def _treatment(agent: str, adaptation: Adaptation | None) -> str:
    if adaptation is None:
        return f"Not adapted: {agent} has no network that can be fine-tuned, so it plays as it is."
    copies = plural(len(adaptation.checksums[0]), "copy")
    return (
        f"Adapted: {agent} was fine-tuned for each setup by {adaptation.method}, in {copies} "
        f"with a budget of {plural(adaptation.games, 'game')} each."
    )


def _opponent(setup: RecordedSetup) -> str | None:
    if setup.config.get("players") != 1:
        return None
    original = f"the {title(_written(setup.config.get('difficulty')))} Chronobot"
    return _OPPONENTS.get(str(setup.config.get("opponent")), original)


def copies_of(adaptations: Adaptations) -> int:
    return max((len(each.checksums[0]) for each in adaptations.values() if each), default=1)


def study_tables(
    tables: Sequence[ResultTable], setups: Sequence[RecordedSetup], adaptations: Adaptations
) -> list[ResultTable]:
    """These tables with their marks, between those of the changes and that of the copies."""
    changes = _changes(*setups) if len(setups) > 1 else None
    leading = [*_effects_in(tables, [str(row[1]) for row in changes.rows])] if changes else []
    tables = marked(tables, set(leading), copies_of(adaptations))
    first = [changes, _effects(tables, leading)] if changes else []
    return [*first, *tables, _copies(adaptations)]


def _changes(first: RecordedSetup, second: RecordedSetup) -> ResultTable:
    options = [key for key in {**first.config, **second.config} if key != "components"]
    values = {key: [_option(setup, key) for setup in (first, second)] for key in options}
    if first.boxes or second.boxes:
        values["components"] = [
            each.boxes or _overrides(each) or "printed" for each in (first, second)
        ]
    else:
        for key in _overrides(first) | _overrides(second):
            values[key] = [_component(setup, key) for setup in (first, second)]
    rows = [
        (_name_of(_written(key)), _written(key), _written(old), _written(new))
        for key, (old, new) in values.items()
        if old != new
    ]
    columns = [TableColumn(name.lower(), name) for name in ("Name", "Key", *SETUPS)]
    return ResultTable("changes", "What was changed", columns, rows)


def _overrides(setup: RecordedSetup) -> dict[str, Any]:
    overrides = setup.config.get("components")
    return overrides if isinstance(overrides, dict) else {}


def _option(setup: RecordedSetup, key: str) -> Any:
    is_known = key in GameConfig.__dataclass_fields__
    value = setup.config.get(key, getattr(GameConfig, key, None) if is_known else None)
    return None if value in ([], ()) else value


def _component(setup: RecordedSetup, key: str) -> Any:
    """A side B has the values of side A where it lists none."""
    overrides = _overrides(setup)
    on_side_a = ["side_a." + key.split(".", 2)[-1]] if key.startswith("side_b.") else []
    for name in (key, *on_side_a):
        if name in overrides:
            return overrides[name]
        if name in printed_values():
            return printed_values()[name].value
    return None


def _written(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "none" if value is None else printable(text[:MAX_NAME])


def _name_of(key: str) -> str:
    """Such as "Power Plant 101, VP" for `buildings.101.vp`."""
    topic, *parts = key.split(".")
    if not parts:
        return sentence(key.replace("_", " "))
    is_tile = topic in ("buildings", "superprojects") and parts[0] in TILES
    head = card_name(TILES.index(parts.pop(0))) if is_tile else title(topic)
    return ", ".join([head, *(title(part).replace("Vp", "VP") for part in parts)])


def _effects_in(tables: Sequence[ResultTable], keys: Iterable[str]) -> Iterator[CellPlace]:
    """Each agent's overall changes, and those of whatever a changed key names."""
    parts = {part.removesuffix("_vp") for key in keys for part in key.split(".")}
    named = {_CATEGORIES.get(part, part) for part in parts}
    for subject in ("agent", *_SUBJECTS):
        for table in tables:
            labels = [column.key for column in table.columns if column.is_label]
            if labels[-1:] != [subject] or (subject == "agent" and table.key != "by_agent"):
                continue
            for row, column, *_ in table.findings:
                is_named = subject == "agent" or table.rows[row][len(labels) - 1] in named
                if is_named and table.columns[column].key in _EFFECTS:
                    yield table.key, row, column


def _effects(tables: Sequence[ResultTable], places: Iterable[CellPlace]) -> ResultTable:
    by_key = {table.key: table for table in tables}
    has_several = "by_agent" in by_key and len(by_key["by_agent"].rows) > 1
    columns = [AGENT] * has_several + [
        TableColumn("figure", "Figure"),
        TableColumn("a", "A", "number", "compared"),
        TableColumn("b", "B", "number", "compared"),
        TableColumn("change", "B - A", "number", "change", plotted=False),
        TableColumn("judged_by", "Judged against", "number", "change", plotted=False),
    ]
    rows: list[list[Cell]] = []
    styles = []
    findings = []
    for key, row, place in places:
        table = by_key[key]
        cells = table.rows[row]
        labels = [
            each.text(cell)
            for each, cell in zip(table.columns, cells, strict=True)
            if each.is_label
        ]
        measure = table.columns[place - 1].title.removesuffix(" B")
        figure = measure if key == "by_agent" else f"{labels[-1]}: {measure}"
        (finding,) = (each for each in table.findings if each[:2] == (row, place))
        findings.append(finding._replace(row=len(rows), column=len(columns) - 2))
        figures = cells[place - 2 : place + 1]
        rows.append([*labels[:has_several], figure, *figures, finding.baseline])
        styles.append(table.columns[place].style)
    note = "A part, such as a tile or a Path, is judged against the change of the whole."
    return ResultTable(
        "effects", "Its effect", columns, rows, note, findings=findings, styles=styles
    )


def _copies(adaptations: Adaptations) -> ResultTable:
    columns = [TableColumn(name.lower(), name) for name in ("Agent", "Setup", "Copy", "Checksum")]
    rows = [
        (agent, setup, str(number), checksum)
        for agent, adaptation in adaptations.items()
        if adaptation
        for setup, checksums in zip(SETUPS, adaptation.checksums, strict=False)
        for number, checksum in enumerate(checksums, 1)
    ]
    note = "The copies take the seeds in turn. How far they disagree widens the tested intervals."
    return ResultTable("copies", "Adapted weights", columns, rows, note)
