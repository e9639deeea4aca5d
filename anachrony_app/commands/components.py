"""`anachrony components`: the printed values with their grades, and a template to change them."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from anachrony_app.commands import options


def components(
    topic: Annotated[
        str | None, typer.Argument(help="List only this topic, such as buildings.")
    ] = None,
    grade: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only rulebook, transcribed, stand-in or overridden."),
    ] = None,
    template: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a new file to fill in instead.")
    ] = None,
    components: options.Components = None,
) -> None:
    """List the component values with their grades, or write a template that overrides them."""
    from anachrony_env import AnachronyError, GameConfig
    from anachrony_env.components import Grade
    from anachrony_env.components import template as templates
    from anachrony_env.components.keys import TOPICS
    from anachrony_env.components.printed import sources
    from anachrony_env.io.paths import as_path
    from anachrony_env.io.spelling import lookup
    from anachrony_env.io.writing import write_atomically

    printed = GameConfig(components=components).printed
    if template is not None:
        if topic is not None or grade is not None:
            raise AnachronyError("a template holds every value; leave out the topic and --grade")
        if as_path(template).exists():
            raise AnachronyError(f"{template}: already exists; name a new file")
        write_atomically(template, templates.template(printed))
        typer.echo(f"Wrote {template}. Fill it in, and pass it as --components or components=.")
        return
    topics = TOPICS if topic is None else [lookup("topic", topic, TOPICS)]
    grades = list(Grade) if grade is None else [lookup("grade", grade, [g.value for g in Grade])]
    values = [v for v in printed.values() if v.key.split(".")[0] in topics and v.grade in grades]
    for value in values:
        typer.echo(f"{value.grade:<12}{value.source:<15} {value.key} = {templates.written(value)}")
    typer.echo()
    for name in dict.fromkeys(value.source for value in values if value.grade != Grade.OVERRIDDEN):
        typer.echo(f"{name}: {sources()[name].credit.replace('*', '')}")
    counts = Counter(value.grade for value in values)
    tally = ", ".join(f"{counts[g]} {g}" for g in Grade if counts[g]) or "none"
    typer.echo(f"Values: {tally}. Fingerprint: {printed.fingerprint}")
