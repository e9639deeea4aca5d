"""No module imports itself through others, not even inside a function or for annotations."""

from graphlib import CycleError, TopologicalSorter

import grimp
import pytest

PACKAGES = ("anachrony_env", "agents", "training", "anachrony_app")


def with_parents(module):
    parts = module.split(".")
    return {".".join(parts[:length]) for length in range(1, len(parts) + 1)}


def find_circle(*packages):
    graph = grimp.build_graph(*packages, cache_dir=None)
    needs = {}
    for module in graph.modules:
        direct = graph.find_modules_directly_imported_by(module)
        # An import also runs the `__init__` of each package that the importer is not inside.
        entered = set().union(*map(with_parents, direct)) - with_parents(module)
        needs[module] = (direct | entered) - {module}
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return []


def test_the_packages_have_no_import_circle():
    assert find_circle(*PACKAGES) == []


@pytest.mark.parametrize(
    "files",
    [
        {"b.py": "def late():\n    import looped.a"},
        {"b.py": "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import looped.a"},
        {"b.py": "import looped.sub.c", "sub/c.py": "", "sub/__init__.py": "import looped.a"},
    ],
)
def test_a_hidden_circle_is_found(tmp_path, monkeypatch, files):
    (tmp_path / "looped" / "sub").mkdir(parents=True)
    for name, text in ({"__init__.py": "", "a.py": "import looped.b"} | files).items():
        (tmp_path / "looped" / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    assert {"looped.a", "looped.b"} <= set(find_circle("looped"))
