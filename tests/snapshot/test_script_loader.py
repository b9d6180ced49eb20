"""The loader of in-page JavaScript, on the real scripts and on modules that break its rules."""

import re
from importlib.resources import files
from pathlib import Path

import pytest

from pilothouse.browser import scripts
from pilothouse.browser.scripts import call_script, script
from tests.live.browser_fixtures import (  # noqa: F401
    anyio_backend,
    chromium,
    publish,
    visit,
)

PACKAGE = Path(str(files("pilothouse")))
EXPORT = re.compile(r"^export (?:const \[?|(?:async )?function\*? )?(\w+)", re.MULTILINE)


@pytest.fixture
def modules(tmp_path, monkeypatch):
    """Writes modules into a folder that stands in for the package, and gives their path there."""
    monkeypatch.setattr(scripts, "files", lambda _: tmp_path.parent)

    def write(**sources):
        for name, source in sources.items():
            (tmp_path / f"{name}.js").write_text(source)
        return f"{tmp_path.name}/main.js"  # a new path for each test, since the loader caches

    return write


async def test_every_export_loads_and_leaves_no_global(visit):  # noqa: F811
    page = await visit("Empty")
    count_globals = "Reflect.ownKeys(window).length"
    before, loaded = await page.evaluate(count_globals), 0
    for file in PACKAGE.glob("**/js/**/*.js"):
        source = file.read_text("utf-8")
        assert source.startswith("// "), file
        for name in EXPORT.findall(source):
            expression = script(file.relative_to(PACKAGE).as_posix(), name)
            assert await page.evaluate(f"typeof ({expression})") != "undefined", (file, name)
            loaded += 1
    assert loaded > 100
    assert await page.evaluate(count_globals) == before


async def test_a_script_gets_what_it_uses_and_no_more(visit, modules):  # noqa: F811
    path = modules(
        lib="const [one, two] = [1, 2];\n"
        "export const both = () => [one, two];\n"
        "export function unused() {\n  return 'left out';\n}\n",
        main='import { both, unused } from "./lib.js";\n'
        "// unused\n"
        "const one = 'its own';\n"
        "export const other = () => unused();\n"
        "export default (given) => [...both(), one, given, typeof two, given.unused ?? 0];\n",
    )
    assert "left out" not in script(path) and "left out" in script(path, "other")
    page = await visit("Empty")
    assert await page.evaluate(call_script(path, "3")) == [1, 2, "its own", 3, "undefined", 0]


@pytest.mark.parametrize(
    ("main", "problem"),
    [
        ('import { hidden } from "./lib.js";\nexport default hidden;\n', "does not export hidden"),
        ('import { hidden as seen } from "./lib.js";\nexport default seen;\n', "cannot load"),
        ("alert();\nexport default 1;\n", "cannot load"),
        ("export let count = 0;\nexport default count;\n", "cannot load"),
        ("export default `a\n  // b\n  c`;\n", "template string"),
        ("export const named = 1;\n", "does not export default"),
    ],
)
def test_what_the_loader_cannot_follow_is_refused(modules, main, problem):
    with pytest.raises(ValueError, match=problem):
        script(modules(main=main, lib="const hidden = 1;\n"))
