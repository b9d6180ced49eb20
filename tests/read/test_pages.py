import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pilothouse.features.read import ReadOptions, markdown, read_html

URL = "https://docs.test/guide/"
ARTICLE = """<!doctype html><title>Tab</title><style>p {}</style>
<main><h1>Guide</h1><p>Set max_age, see <a href="../api">the API</a>.<script>run()</script>
<p hidden>Hidden<p style="display: none">Unseen</p>
<h2>Keys</h2><pre><code class="language-sh"># no heading
ls *</code></pre>
<h3>Limits</h3><table><tr><th>Plan<th>Calls<tr><td>a|b<td>10</table>
<h2>Help</h2><ul><li>Ask<li><img alt="Chart" src="data:image/png;base64,AAAA"></ul></main>
<div role="alert">Saved</div><footer>Legal</footer>"""
KEYS = """## Keys

```sh
# no heading
ls *
```

### Limits

| Plan | Calls |
| --- | --- |
| a\\|b | 10 |"""


async def read(html, **options):
    return await read_html(html, URL, ReadOptions(**options))


async def test_structure_is_kept():
    assert (await read(ARTICLE)).data == {
        "content": "# Guide\n\nSet max_age, see [the API](https://docs.test/api).\n\n"
        f"{KEYS}\n\n## Help\n\n- Ask\n- Chart\n\nSaved\n\nLegal",
        "contentType": "text/html",
        "finalUrl": URL,
        "source": "active-tab-html",
        "truncated": False,
        "url": URL,
    }


@pytest.mark.parametrize(
    ("html", "content"),
    [
        ("OK", "OK"),
        ("", ""),
        ("<title>Only a title</title>", "Only a title"),
        ("<nav><a href=a>Contents</a></nav>", f"[Contents]({URL}a)"),
        ("<base href=/v2/><a href=a>A</a>", "[A](https://docs.test/v2/a)"),
        ("<button>Yes</button><button>No</button>", "Yes No"),
        ("<p>half \ud83d</p>", "half ?"),
        ("<p>a</p></body></html><p>late</p>", "a\n\nlate"),
        pytest.param("<div>" * 2000 + "deep", "deep", id="deep"),
    ],
)
async def test_short_and_odd_pages_are_not_lost(html, content):
    assert (await read(html)).content == content


async def test_outline_lists_headings_but_not_code_comments():
    reading = await read(ARTICLE, outline=True)
    assert reading.content.endswith(f"{URL}\n\n- Guide\n  - Keys\n    - Limits\n  - Help")
    assert reading.source == "active-tab-html-outline"


async def test_filter_keeps_whole_sections():
    assert (await read(ARTICLE, filter="KEYS")).content == KEYS
    assert (await read(ARTICLE, filter="ls *")).content == KEYS.partition("\n\n###")[0]
    assert (await read(ARTICLE, filter="zebra")).content == "No section mentions 'zebra'."


def test_outline_knows_front_matter_and_underlined_headings():
    text = "---\r\ntitle: x\r\n---\r\nTop\r\n===\r\n\r\n## [C#](c.md) ##\r\n~~~\r\n# no\r\n~~~"
    assert markdown.outline(text, None) == "- Top\n  - C#"


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.lists(st.sampled_from(["# a", "## b", "```", "---", "===", "", "text", "needle"])))
def test_filter_loses_no_matching_line(lines):
    kept = markdown.sections("\n".join(lines), "needle").splitlines()
    assert kept.count("needle") == lines.count("needle")
