"""The rules of docs/architecture.md that import-linter cannot check."""

import ast
from collections import defaultdict
from functools import cache
from pathlib import Path

from pilothouse.features.catalog import FEATURES
from pilothouse.pipeline.verbs import table

ROOT = Path(__file__).parent.parent
CORE = ROOT / "core/pilothouse"
BELOW_FEATURES = ("pipeline", "sessions", "browser", "storage", "protocol", "redaction", "config")


@cache
def trees(*folders):
    files = [file for folder in folders for file in folder.rglob("*.py")]
    assert files
    return {file.relative_to(ROOT): ast.parse(file.read_text()) for file in files}


def test_no_two_classes_share_a_name():
    files_by_name = defaultdict(list)
    for file, tree in trees(CORE, ROOT / "tui", ROOT / "themes").items():
        for node in tree.body:
            # The SDK's names are public, and were chosen for its users.
            if isinstance(node, ast.ClassDef) and "sdk" not in file.parts:
                files_by_name[node.name.lstrip("_")].append(str(file))
    assert {name: files for name, files in files_by_name.items() if len(files) > 1} == {}


def name_tests(tree):
    """Yields the lines that compare a verb's name, or call a string method on it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare):
            operands = [node.left, *node.comparators]
        elif isinstance(node, ast.Attribute) and node.attr in ("startswith", "endswith"):
            operands = [node.value]
        elif isinstance(node, ast.Match):
            operands = [node.subject]
        else:
            continue
        if any(word in ast.unparse(o) for o in operands for word in ("verb.name", "plan.command")):
            yield node.lineno


def test_nothing_below_the_features_tests_a_verbs_name():
    for example in (
        'step.verb.name == "tab"',
        "plan.command in NAMES",
        'verb.name.startswith("a")',
    ):
        assert list(name_tests(ast.parse(example))) == [1]
    below = trees(*(CORE / name for name in BELOW_FEATURES))
    assert [f"{file}:{line}" for file, tree in below.items() for line in name_tests(tree)] == []


def test_every_feature_folder_is_listed():
    folders = {each.parent.name for each in CORE.glob("features/*/__init__.py")}
    assert {feature.__module__.split(".")[2] for feature in FEATURES} == folders


def test_every_module_that_declares_verbs_is_listed():
    listed = {module.__name__ for feature in FEATURES for module in feature.verbs}
    declaring = {
        ".".join(file.with_suffix("").parts[1:])
        for file, tree in trees(CORE / "features").items()
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        if any(ast.unparse(each).startswith("verb(") for each in node.decorator_list)
    }
    assert declaring and declaring | set(table._declared) == listed
