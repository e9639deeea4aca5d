"""Tables and paragraphs as plain text, Markdown or LaTeX. Whatever they hold stays text."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

import tabulate

from anachrony_env.render.words.terms import counted

Markup: TypeAlias = Literal["text", "markdown", "latex"]

_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>|&~$]")
_LATEX_MARKS = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    # A row that starts with one of these would be read as an option of the line break before it.
    | {mark: f"{{{mark}}}" for mark in "[*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
_LAYOUTS = {"text": "simple", "markdown": "pipe", "latex": "latex_raw"}


def plural(number: int, noun: str) -> str:
    """Such as "1 game" and "1,200 games"."""
    return f"{number:,} {counted(number, noun).partition(' ')[2]}"


def escaped(text: str, markup: Markup) -> str:
    if markup == "markdown":
        return _MARKDOWN_MARKS.sub(r"\\\g<0>", text)
    return text.translate(_LATEX_MARKS) if markup == "latex" else text


def paragraphs(lines: Iterable[str], markup: Markup) -> str:
    return ("\n" if markup == "text" else "\n\n").join(escaped(line, markup) for line in lines)


def titled_table(
    title: str,
    headings: Sequence[str],
    rows: Sequence[Sequence[str]],
    on_the_left: Sequence[bool],
    markup: Markup,
) -> str:
    body = tabulate.tabulate(
        [[escaped(cell, markup) for cell in row] for row in rows],
        [escaped(heading, markup) for heading in headings],
        _LAYOUTS[markup],
        colalign=["left" if left else "right" for left in on_the_left],
        disable_numparse=True,
        preserve_whitespace=True,
    )
    title = escaped(title, markup)
    if markup == "latex":
        return f"\\begin{{table}}[ht]\n\\centering\n\\caption{{{title}}}\n{body}\n\\end{{table}}"
    return f"**{title}**\n\n{body}" if markup == "markdown" else f"{title}\n{body}"
