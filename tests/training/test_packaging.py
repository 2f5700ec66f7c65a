"""Training is done from a checkout, and the product needs none of it."""

import ast
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = ["core", "adapters", "bot"]


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_the_wheel_neither_holds_training_code_nor_needs_torch():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    assert project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"] == PACKAGES
    assert not [name for name in project["project"]["dependencies"] if "torch" in name]


@pytest.mark.parametrize("package", PACKAGES)
def test_the_product_imports_no_training_code(package):
    imports = {
        (name, file) for file in (ROOT / package).rglob("*.py") for name in imported_by(file)
    }
    assert package in {name for name, _ in imports}
    assert [pair for pair in imports if pair[0] in ("training", "benchmarks", "torch")] == []
