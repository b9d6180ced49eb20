import pytest

from pilothouse.base.failures import Category, Failure
from pilothouse.features.read import ReadOptions, read_url

GUIDE = "# Guide\n\nHello.\n\n## Keys\n\nUse one.\n"
PAGE = "<!doctype html><h1>Page</h1><p>From HTML.</p>"


async def read(url, **options):
    return await read_url(url, ReadOptions(**options), lambda url: None)


async def test_markdown_is_asked_for_and_taken_at_once(docs):
    docs.serve("/guide", "\ufeff" + GUIDE, "Text/Markdown; charset=utf-8")
    assert (await read(f"{docs.url}/guide#keys")).data == {
        "content": GUIDE,
        "contentType": "text/markdown",
        "finalUrl": f"{docs.url}/guide",
        "source": "accept-markdown",
        "status": 200,
        "truncated": False,
        "url": f"{docs.url}/guide",
    }
    [(_, headers)] = docs.requests
    assert headers["accept"].startswith("text/markdown")


@pytest.mark.parametrize(
    ("page", "copy"), [("/a?v=2", "/a.md?v=2"), ("/a%2Fb/", "/a%2Fb.md"), ("/", "/index.md")]
)
async def test_md_beside_the_page_comes_second(docs, page, copy):
    docs.serve(page, PAGE)
    docs.serve(copy, GUIDE, "text/plain")
    reading = await read(docs.url + page)
    assert (reading.content, reading.source) == (GUIDE, "path-markdown")


async def test_nearest_llms_txt_comes_third_and_must_list_this_very_page(docs):
    docs.serve("/docs/keys", PAGE)
    docs.serve("/docs/other", PAGE)
    listed = "- [Old](/v1/docs/keys.md)\n- [Bad](http://[x)\n- [Keys](../raw/docs/keys.md): how"
    docs.serve("/docs/llms.txt", listed, "text/plain")
    docs.serve("/v1/docs/keys.md", "# Old", "text/markdown")
    docs.serve("/raw/docs/keys.md", GUIDE, "text/markdown")
    reading = await read(f"{docs.url}/docs/keys")
    assert (reading.content, reading.source) == (GUIDE, "llms-link")
    assert "/llms.txt" not in docs.paths
    assert (await read(f"{docs.url}/docs/other")).source == "html-fallback"


@pytest.mark.parametrize("label", ["text/html", "text/plain", "text/markdown"])
async def test_catch_all_html_is_not_taken_for_markdown(docs, label):
    docs.serve("/guide", PAGE)
    docs.serve("*", "\n<!-- app -->\n<!DOCTYPE html><a>[x](/guide.md)</a>", label)
    assert (await read(f"{docs.url}/guide")).content == "# Page\n\nFrom HTML."
    with pytest.raises(Failure, match=r"no llms\.txt"):
        await read(f"{docs.url}/guide", llms="index")
    with pytest.raises(Failure, match="--require-md"):
        await read(f"{docs.url}/guide", require_markdown=True)


async def test_fallback_that_redirects_home_is_not_the_page(docs):
    docs.serve("/guide", PAGE)
    docs.serve("/", "# Home", "text/markdown")
    docs.redirect("*", "/")
    assert (await read(f"{docs.url}/guide")).source == "html-fallback"


async def test_fallback_that_hangs_does_not_lose_the_page(docs, monkeypatch):
    monkeypatch.setattr("pilothouse.features.read.reader._MAX_FALLBACK_SECONDS", 0.2)
    docs.serve("/guide", PAGE)
    docs.trickle("/guide.md")
    assert (await read(f"{docs.url}/guide")).source == "html-fallback"


async def test_raw_and_json_are_returned_as_they_came(docs):
    docs.serve("/page", PAGE)
    docs.serve("/api", '{"a": 1.0}', "application/json")
    assert (await read(f"{docs.url}/page", raw=True)).content == PAGE
    assert (await read(docs.url.removeprefix("http://") + "/api")).content == '{"a": 1.0}'
    assert docs.paths == ["/page", "/api"]


@pytest.mark.parametrize(
    ("head", "charset", "codec", "words"),
    [
        ("", "koi8-r", "koi8-r", "Привет"),
        ("<meta charset=koi8-r>", "nonsense", "koi8-r", "Привет"),
        ("<meta charset=utf-8>", "iso-8859-1", "cp1252", "“5 €”"),
        ("<meta charset=x-sjis>", "", "cp932", "①の表"),
        ("<meta charset=utf-16>", "", "utf-8", "Grüße"),
        ("", "latin1", "utf-16", "Grüße"),
    ],
)
async def test_text_is_decoded_as_a_browser_decodes_it(docs, head, charset, codec, words):
    docs.serve("/", f"{head}<p>{words}".encode(codec), f"text/html; charset={charset}")
    assert (await read(docs.url)).content == words
    assert (await read(docs.url, raw=True)).content == f"{head}<p>{words}"


async def test_only_menus_and_hidden_text_are_left_out_of_html(docs):
    docs.serve(
        "/",
        """<header><a href=/>Logo</a></header><nav><h2>Site</h2><a href=/x>Menu</a> |</nav>
        <main><p>Lamp\U000e0041<p hidden>No</p><nav><a href=/2>Next</a></nav></main>
        <aside>In stock: <a href=/s>4</a></aside>""",
    )
    expected = f"Lamp\n\n[Next]({docs.url}/2)\n\nIn stock: [4]({docs.url}/s)"
    assert (await read(docs.url)).content == expected


async def test_llms_index_and_full(docs):
    docs.serve("/llms.txt", "# Site\r\n- [A](a.md): about keys\r\n- [B](b.md)\r\n", "text/plain")
    docs.serve("/llms-full.txt", GUIDE, "text/plain")
    index = await read(f"{docs.url}/x/y.html", llms="index", filter="KEYS")
    assert index.content.endswith(f"llms.txt\n\n- [A]({docs.url}/a.md): about keys")
    full = await read(f"{docs.url}/x/y.html", llms="full", filter="keys")
    assert (full.content, full.source) == ("## Keys\n\nUse one.", "llms-full")


@pytest.mark.parametrize(
    "options", [{"llms": "all"}, {"llms": "full", "outline": True}, {"timeout_ms": 0}]
)
def test_senseless_options_are_refused(options):
    with pytest.raises(Failure) as failure:
        ReadOptions(**options)
    assert failure.value.category == Category.VALIDATION_ERROR
