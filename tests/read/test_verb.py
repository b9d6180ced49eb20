"""The verb, through a real hub."""

from tests.harness.servers import answering, self_signed


def test_read_a_url_starts_no_browser(agent, hub, site):
    url = site.page("# Guide\n\nWords.", headers={"Content-Type": "text/markdown"})
    assert agent("read", url).text.startswith("# Guide")
    assert "text/markdown" in site.hits_on(url)[0].headers["accept"]
    assert agent.session not in agent("session", "list").data["sessions"]


def test_read_sends_headers_to_their_origin_alone(agent, site, other_site):
    url = site.redirect(other_site.page("Words", headers={"Content-Type": "text/markdown"}))
    agent("--user-agent", "Lamp/1", "read", url, "--headers", '{"X-Key": "k1"}')
    first, second = site.hits[0].headers, other_site.hits[0].headers
    assert (first["x-key"], second.get("x-key"), second["user-agent"]) == ("k1", None, "Lamp/1")
    agent.attempt("--proxy", site.origin, "read", url).failed("validation-error", "--proxy")
    agent.attempt("--allowed-domains", "a.test", "read", url).failed("policy-blocked")
    agent("open")
    agent.attempt("--allowed-domains", "a.test", "read", url).failed("validation-error", "starts")


def test_read_the_rendered_page(agent, show):
    show("<main id=m></main><script>m.innerHTML = '<h2>Made late</h2>'</script>")
    assert "## Made late" in agent("read").text


def test_read_honours_ignore_https_errors(agent, tmp_path):
    with answering(lambda _: (200, {}, "<p>Inside"), self_signed(tmp_path)) as port:
        url = f"https://127.0.0.1:{port}/"
        assert agent("--ignore-https-errors", "read", url, "--raw").text == "<p>Inside"
        agent.attempt("read", url).failed("upstream-error", "certificate")
