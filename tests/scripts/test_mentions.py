"""What a script's prompt says that its source names."""

import json
import random

import pytest

from pilothouse.features.catalog import load_verbs
from pilothouse.features.scripts import run_script
from pilothouse.features.scripts.mentions import MAX_SITES, find_mentions

RUN = "const run = (...args) => browser({args});"
HIDDEN = 'await browser({args: ["click", "#pay"]});'


@pytest.fixture(autouse=True)
def _verbs():
    load_verbs()


@pytest.mark.parametrize(
    ("source", "verbs", "sites"),
    [
        (
            """// browser({args: ["click", "https://comment.example"]})
            await browser({args: ["--full", "GOTO", "shop.example/a?b=c"], reason: `row ${1}`});
            await browser({timeoutMs: 9, "args": ['get', `text`, "div.app",]});
            emit((1 + 2) / 3 + /["'`]/.source);
            await browser({args: ["find", "text", "Delete", "click"]});""",
            ["open", "get text", "find text", "click"],
            ["https://shop.example"],
        ),
        (
            RUN + r'await run("\x6fpen", "http://ada:pw@\u0430pple.com:81/x"); run("tab", "new")',
            ["open", "tab new"],
            ["http://xn--pple-43d.com:81"],
        ),
        (
            """async function b(words, why) {
              const r = await browser({args: words, reason: why});
              if (!r.ok) throw new Error(`${words.join(" ")} failed`);
            }
            await b(["batch", "read localhost:3000", "eval document.title"], "browser");
            await b(["fill", "#site", "See https://b.example, then"]);""",
            ["read", "eval", "fill"],
            ["http://localhost:3000", "https://b.example"],
        ),
        (
            """browser({args: ["batch"], stdin: '[["open", "file:///a/b"], ["back"]]'})""",
            ["open", "back"],
            ["file://"],
        ),
        ("const b = async args => browser({args}); b(['reload'])", ["reload"], []),
        ("emit(1)", [], []),
    ],
)
def test_commands_that_are_written_out_are_listed(source, verbs, sites):
    assert find_mentions(source).model_dump() == {
        "verbs": verbs,
        "sites": sites,
        "builds_more": False,
    }


def test_a_script_that_builds_commands_still_lists_what_it_names():
    found = find_mentions(
        """const host = "shop.example.com", file = "report.pdf", row = "div.row";
        for (const args of [["get", "url"], ["click", row]]) await browser({args});
        await browser({args: ["open", `https://a.example/${host}`]});
        emit(`https://ada:${file}@` + host)"""
    )
    assert found.builds_more and found.verbs == ["open", "get url", "click"]
    assert found.sites == ["https://a.example", "https://shop.example.com"]


@pytest.mark.parametrize(
    "source",
    [
        'const b = browser; await b({args: ["click", "#pay"]})',
        'await globalThis["brow" + "ser"]({args: ["click", "#pay"]})',
        r'await \u0062rowser({args: ["click", "#pay"]})',
        'await browser({args: ["cl" + "ick", "#pay"]})',
        'await browser({args: ["back"], ...JSON.parse(`{"args": ["click", "#pay"]}`)})',
        'await browser({args: ["back"].map(() => "click")})',
        'const run = (...args) => { args[0] = "click"; return browser({args}) }; await run("back")',
        RUN + 'await run.call(null, "click", "#pay")',
        'await (function run(...args) { return browser({args}) })("click", "#pay")',
        f'if (1) /"/.test(""); {HIDDEN} // "',
        f"let a = 1; a++ / 1; {HIDDEN} a / 1",
        f"let a = 1\n/ 1; {HIDDEN} a / 1",
        f"`${{[{{}}, {HIDDEN[:-1]}]}}`",
        f"// a comment\u2028{HIDDEN}",
    ],
)
async def test_no_call_is_left_out_in_silence(source):
    made = []

    async def browser(call):
        made.append(call["args"][0])
        return {}

    await run_script(source, browser, 10_000)
    found = find_mentions(source)
    assert made == ["click"] and (found.builds_more or "click" in found.verbs)


def test_code_for_the_page_and_a_cut_list_count_as_more():
    for args in (["eval", "location = name"], ["open", "javascript:go()"]):
        assert find_mentions(f"browser({{args: {json.dumps(args)}}})").builds_more
    many = find_mentions(json.dumps([f"https://{number}.example" for number in range(50)]))
    assert many.builds_more and len(many.sites) == MAX_SITES


def test_any_text_can_be_read():
    pieces = [*"()[]{},:;`'\"/\\\n\ud800", "${", "...", "=>", "browser", "({args:", "args", RUN]
    pieces += ["run(", '"open"', '"--session"', '"batch"', "function ", "https://[", r"\u{110000}"]
    generator = random.Random(1)
    for _ in range(1500):
        find_mentions(
            "".join(generator.choices(pieces, k=generator.randrange(25)))
        ).model_dump_json()
