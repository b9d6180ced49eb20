"""What is found out about a script before it runs."""

import pytest

from pilothouse.base.failures import Category, Failure
from pilothouse.features.scripts import check_source, run_script


async def failure_of(source):
    with pytest.raises(Failure) as caught:
        await check_source(source)
    return caught.value


@pytest.mark.parametrize(
    "source",
    [
        "for (;;);",
        "throw new Error('not run')",
        "\ufeffconst browser = await 1;\r\nreturn '\0 %s' // no newline",
        "//" + "é" * 32767,
    ],
    ids=["loop", "throw", "as-saved", "64-KiB"],
)
async def test_a_valid_script_passes_without_running(source):
    assert await check_source(source) is None


@pytest.mark.parametrize(
    ("source", "words"),
    [("", "blank"), ("\ufeff \r\n\t", "blank"), ("//" + "é" * 32767 + "x", "65537 bytes")],
    ids=["empty", "spaces", "oversized"],
)
async def test_blank_and_oversized_scripts_are_invalid(source, words):
    checked = await failure_of(source)
    ran = (await run_script(source, None, 30_000)).failure
    assert checked.category is ran.category is Category.VALIDATION_ERROR
    assert words in checked.message


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("let x = ;", 1),
        ("1;\n\nlet x = ;\n2;", 3),
        ("1;\r\n\r\nlet x = ;\r\n2;", 3),
        ("1;\r2;\u2028let x = ;\n3;", 3),
        ("1;\n2;\n/(/;\n3;\n4;", 3),
        ("1;\nif (1) {\n", 2),
        ("1;\nwith ({}) {}", 2),
        ("1;\nimport fs from 'fs';", 2),
    ],
)
async def test_a_syntax_error_names_the_scripts_own_line(source, line):
    failure = await failure_of(source)
    assert failure.category is Category.SCRIPT_ERROR
    assert failure.message.startswith(f"Line {line}: SyntaxError")


@pytest.mark.parametrize(
    "source",
    [
        "}); for (;;); (function(){",
        "}, (() => { for (;;); })(), function(){",
        "} for (;;); {",
        "}, other() {",
        "}}); for (;;); ({other() {",
    ],
)
async def test_closing_the_function_early_is_a_syntax_error(source):
    assert "SyntaxError" in (await failure_of(source)).message
    assert "SyntaxError" in (await run_script(source, None, 30_000)).failure.message
