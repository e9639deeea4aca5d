"""Write `tutorial.ipynb` from `tutorial.md`. Run by `make docs`."""

import re
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

PAGE = Path(__file__).with_name("tutorial.md")
NOTEBOOK = PAGE.with_suffix(".ipynb")
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def notebook() -> nbformat.NotebookNode:
    """Each `python` block is a code cell, and the text between them stays Markdown."""
    parts = re.split(r"^```python\n(.*?)^```$", PAGE.read_text("utf-8"), flags=re.M | re.S)
    cells = [
        (new_code_cell if place % 2 else new_markdown_cell)(part.strip(), id=f"cell-{place}")
        for place, part in enumerate(parts)
    ]
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


if __name__ == "__main__":
    NOTEBOOK.write_text(nbformat.writes(notebook()) + "\n", encoding="utf-8", newline="\n")
    print(NOTEBOOK)
