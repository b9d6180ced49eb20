import gzip
import socket

import pytest

from pilothouse.base.failures import Category, Failure, policy_blocked
from pilothouse.features.read import ReadOptions, read_url
from pilothouse.features.read.document import LARGEST_BODY
from pilothouse.features.read.fetch import MAX_REDIRECTS


async def read(url, admit=lambda url: None, **options):
    return await read_url(url, ReadOptions(**options), admit)


async def failure_of(url, **options):
    with pytest.raises(Failure) as raised:
        await read(url, **options)
    return raised.value


async def test_policy_sees_every_request_before_it_is_sent(docs):
    docs.redirect("/old", "/a/new")
    docs.serve("/a/new", "<p>Hello")
    docs.redirect("/a/new.md", "/gone")
    admitted = []

    def admit(url):
        assert len(docs.requests) == len(admitted)
        admitted.append(url.removeprefix(docs.url))

    await read(f"{docs.url}/old", admit)
    assert admitted == docs.paths
    assert admitted[:4] == ["/old", "/a/new", "/a/new.md", "/gone"]
    assert admitted[-1] == "/llms.txt"


@pytest.mark.parametrize("refusal", [policy_blocked("No."), TimeoutError(), ValueError()])
@pytest.mark.parametrize("path", ["/old", "/new", "/new.md", "/llms.txt"])
async def test_refusal_propagates_untouched(docs, path, refusal):
    docs.redirect("/old", "/new")
    docs.serve("/new", "<p>Hello")

    def admit(url):
        if url == docs.url + path:
            raise refusal

    with pytest.raises(type(refusal)) as raised:
        await read(f"{docs.url}/old", admit)
    assert raised.value is refusal
    assert path not in docs.paths


@pytest.mark.parametrize(
    "url", ["", "file:///notes.txt", "data:text/plain,a", "http://", "http://[", "http://a\n.test"]
)
async def test_only_web_urls_are_read(url):
    failure = await failure_of(url, admit=pytest.fail)
    assert failure.category == Category.VALIDATION_ERROR


@pytest.mark.parametrize("target", ["file:///notes.txt", "mailto:a", "http://[", "//127.0.0.1:x"])
async def test_redirect_must_lead_to_a_web_url(docs, target):
    docs.redirect("/", target)

    def admit(url):
        assert url == docs.url

    assert (await failure_of(docs.url, admit=admit)).category == Category.UPSTREAM_ERROR


async def test_redirects_are_bounded(docs):
    docs.redirect("/", "/")
    assert "redirects more than" in (await failure_of(docs.url)).message
    assert len(docs.requests) == MAX_REDIRECTS + 1


@pytest.mark.parametrize("compressed", [False, True])
async def test_size_is_bounded(docs, compressed):
    body = b"a" * (LARGEST_BODY + 100_000)
    headers = {"content_encoding": "gzip"} if compressed else {}
    docs.serve("/", gzip.compress(body) if compressed else body, "text/markdown", **headers)
    reading = await read(docs.url)
    assert (len(reading.content), reading.truncated) == (LARGEST_BODY, True)


async def test_total_time_is_bounded(docs):
    docs.trickle("/")
    assert (await failure_of(docs.url, timeout_ms=200)).category == Category.TIMEOUT


async def test_no_cookies_or_netrc_credentials_are_sent(docs, tmp_path, monkeypatch):
    # The fixture stands in as the proxy, since only other hosts use the environment's settings.
    (tmp_path / ".netrc").write_text("default login ada password hunter2")
    (tmp_path / ".netrc").chmod(0o600)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("http_proxy", docs.url)
    monkeypatch.setenv("no_proxy", "")
    docs.redirect("http://docs.test/", "/next", set_cookie="sid=1")
    docs.redirect("http://docs.test/next", f"{docs.url}/direct")
    docs.serve("/direct", "# Not through the proxy", "text/markdown")
    assert (await read("http://docs.test/")).content == "# Not through the proxy"
    assert not any("cookie" in sent or "authorization" in sent for _, sent in docs.requests)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"body": "", "status": 404}, "HTTP 404 Not Found"),
        ({"body": "", "status": 503}, "HTTP 503"),
        ({"body": "%PDF", "content_type": "application/pdf"}, "binary content (application/pdf)"),
        ({"body": b"\0\1\2", "content_type": "text/plain"}, "binary content"),
        ({"body": "not gzip", "content_encoding": "gzip"}, "damaged"),
        ({"body": gzip.compress(b"hello")[:12], "content_encoding": "gzip"}, "ends early"),
        ({"body": "short", "content_length": "99"}, "complete message body"),
    ],
)
async def test_failure_names_its_cause(docs, answer, cause):
    docs.serve("/", **answer)
    failure = await failure_of(docs.url)
    assert failure.category == Category.UPSTREAM_ERROR
    assert cause in failure.message


async def test_tls_failure_is_named(docs):
    assert "TLS" in (await failure_of(docs.url.replace("http", "https"))).message


async def test_refused_connection_is_named():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        failure = await failure_of(f"http://127.0.0.1:{reserved.getsockname()[1]}")
    assert "refused" in failure.message


async def test_dns_failure_is_named(monkeypatch):
    def unknown_host(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown_host)
    monkeypatch.setenv("no_proxy", "*")
    assert "DNS" in (await failure_of("http://docs.test")).message
