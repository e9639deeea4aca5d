"""The manual as a site. Its sources are the README, the pages that it lists, and the docstrings."""

import re
import shutil
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.ext.napoleon import Config, GoogleDocstring

from anachrony_env import __version__

project = "Anachrony for reinforcement learning"
release = __version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx_copybutton"]
root_doc = "README"
include_patterns = ["*.md", "docs/*.md"]
exclude_patterns = [".*", "build", "runs"]
myst_heading_anchors = 4

default_role = "code"
autodoc_default_options = {"members": "", "member-order": "bysource"}  # "" lets a page name fewer
autodoc_inherit_docstrings = False
autodoc_preserve_defaults = True
python_use_unqualified_type_names = True
maximum_signature_line_length = 88
toc_object_entries_show_parents = "hide"
ARRAY_TYPES = {
    r"~?numpy\.ndarray\[.*?numpy\.dtype\[~?numpy\.(\w+)\]\]": r"NDArray[\1]",
    r"[~\w.]*Buffer \|.*?_NestedSequence\[complex \| bytes \| str\]": "ArrayLike",
}

html_theme = "furo"
html_title = f"Anachrony {release}"
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False


def add_contents(app: Sphinx, page: str, source: list[str]) -> None:
    """The README's tables of pages become the sidebar, so that the pages are listed only once."""
    if page != root_doc:
        return
    manual = source[0].partition("\n## Manual\n")[2]
    for caption, rows in re.findall(r"^\| (.+?) \|.*\n\|-.*\n((?:\|.*\n)+)", manual, re.MULTILINE):
        pages = "\n".join(re.findall(r"^\| \[.+?\]\((.+?)\.md\)", rows, re.MULTILINE))
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{pages}\n```\n"


def read_sections(
    app: Sphinx, kind: str, name: str, thing: object, options: object, lines: list[str]
) -> None:
    """Napoleon as an extension would take whatever precedes an attribute's colon for its type."""
    if kind in ("class", "exception", "function", "method"):
        lines[:] = GoogleDocstring(lines, Config(napoleon_use_ivar=True)).lines()
    elif lines and lines[0].startswith("Alias for field number"):
        lines.clear()


def shorten_arrays(app: Sphinx, *about: Any) -> tuple[str | None, ...]:
    """Write NumPy's types as the source does, in the signature and in the result."""
    texts = about[-2:]
    for spelt_out, short in ARRAY_TYPES.items():
        texts = tuple(text and re.sub(spelt_out, short, text) for text in texts)
    return texts


def add_index(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        shutil.copy(Path(app.outdir, f"{root_doc}.html"), Path(app.outdir, "index.html"))


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_contents)
    app.connect("autodoc-process-docstring", read_sections)
    app.connect("autodoc-process-signature", shorten_arrays)
    app.connect("build-finished", add_index)
