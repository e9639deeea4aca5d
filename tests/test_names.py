import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name
        for package in ("anachrony_env", "agents", "training", "anachrony_app")
        for file in (ROOT / package).rglob("*.py")
        for node in ast.parse(file.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []
