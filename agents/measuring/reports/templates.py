"""The templates of this folder. Whatever they are given stays text."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from agents.measuring.statistics.estimates import Estimate


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests["estimate"] = lambda cell: isinstance(cell, Estimate)
    return templates


def render(template: str, **fields: Any) -> str:
    return _templates().get_template(template).render(**fields)
