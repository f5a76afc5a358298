"""Imports point one way."""

import ast
from pathlib import Path

import wordofmouth

PACKAGE = Path(wordofmouth.__file__).parent

# Each part may import those in later lines, and none in its own line or an earlier one.
LAYERS = [
    {"__init__", "__main__"},
    {"cli"},
    {"serving", "research.training"},
    {"training"},
    {"research.evaluation"},
    {"assistant"},
    {"research.experts"},
    {"stages"},
    {"models", "research"},
    {"ingest"},
    {"store"},
    {"answer", "dialogue", "files", "cluster", "progress", "languages"},
    {"errors", "cores"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}


def part_of(names):
    return next(part for size in (2, 1) if (part := ".".join(names[:size])) in DEPTH)


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (part_of(n.split(".")[1:]) for n in names if n.startswith("wordofmouth."))


def test_imports_point_one_way():
    upward = {
        f"{path.relative_to(PACKAGE)} imports {other}"
        for path in PACKAGE.rglob("*.py")
        for own in [part_of(path.relative_to(PACKAGE).with_suffix("").parts)]
        for other in imported_parts(path)
        if other != own and DEPTH[other] <= DEPTH[own]
    }
    assert upward == set()
