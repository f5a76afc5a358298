"""Imports point one way."""

import ast
from pathlib import Path

import wordofmouth

PACKAGE = Path(wordofmouth.__file__).parent

# Each part may import those in later lines, and none in its own line or an earlier one.
LAYERS = [
    {"__init__", "__main__"},
    {"cli"},
    {"serving", "training"},
    {"evaluation"},
    {"assistant"},
    {"stages"},
    {"models", "ensemble"},
    {"knowledge"},
    {"answer", "dialogue", "files", "cluster"},
    {"errors"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("wordofmouth."))


def test_imports_point_one_way():
    upward = {
        f"{path.relative_to(PACKAGE)} imports {other}"
        for path in PACKAGE.rglob("*.py")
        for own in [path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
        for other in imported_parts(path)
        if other != own and DEPTH[other] <= DEPTH[own]
    }
    assert upward == set()
