import json


def fetched(agent, url):
    return agent.value(f"fetch('{url}').then(reply => reply.text(), () => 'failed')")


def test_routes_answer_block_and_are_removed(agent, site):
    real = site.page("real", "/api/data")
    agent("open", site.page("Page"))
    routed = agent("network", "route", "**/api/*", "--body", '{"mock": 1}')
    assert routed.data == {"routed": "**/api/*"}
    assert "mock" not in json.dumps(routed)
    assert fetched(agent, real) == '{"mock": 1}'
    agent("network", "route", "/data", "--abort", "--resource-type", "image")
    assert fetched(agent, real) == '{"mock": 1}'
    agent("network", "route", "/data", "--abort")
    assert fetched(agent, real) == "failed"
    assert not site.hits_on(real)
    assert agent.attempt("network", "unroute", "/nothing").category == "validation-error"
    agent("network", "unroute", "/data")
    assert fetched(agent, real) == '{"mock": 1}'
    assert agent("network", "unroute").data == {"unrouted": "all"}
    assert fetched(agent, real) == "real"
    for flags in ((), ("--abort", "--body", "x")):
        assert agent.attempt("network", "route", "x", *flags).category == "validation-error"


def test_another_origin_reads_a_mock_only_if_allowed(agent, site, other_site):
    agent("open", site.page("Page"))
    agent("network", "route", "/far", "--body", "mock")
    assert fetched(agent, f"{other_site.origin}/far") == "failed"
    agent("network", "route", "/far", "--body", "mock", "--allow-origin", site.origin)
    assert fetched(agent, f"{other_site.origin}/far") == "mock"


def test_a_route_does_not_get_round_an_origin_rule(agent, site, other_site, rule):
    far = f"{other_site.origin}/mocked"
    start = site.page(f"<a href={far}>Go</a><a href={far} target=_blank id=new>New</a>")
    agent("network", "route", "/mocked", "--body", "<title>Mock</title>")
    assert agent("open", far).data["title"] == "Mock"
    agent("open", start)
    rule("navigate", other_site.origin, "deny")
    assert agent.attempt("click", "text=Go").category == "policy-blocked"
    assert agent.attempt("open", site.redirect(far)).category == "policy-blocked"
    agent.attempt("click", "#new")
    assert far not in [tab["url"] for tab in agent("tab", "list").data["tabs"]]
    assert not other_site.hits


def test_a_route_does_not_get_round_allowed_domains(agent, site):
    far = f"{site.cross_site}/mocked"
    agent("--allowed-domains", "127.0.0.1", "open", site.page(f"<a href={far}>Go</a>"))
    agent("network", "route", "/mocked", "--body", "mock", "--allow-origin", "*")
    assert fetched(agent, "/mocked") == "mock"
    assert fetched(agent, far) == "failed"
    assert agent.attempt("click", "a").category == "policy-blocked"
    assert not site.hits_on(far)


def test_a_route_is_code_on_every_site(agent, site, other_site, rule, operator):
    rule("code", other_site.origin, "ask")
    agent("open", site.page("Page"))
    call = agent.begin("network", "route", "**/app.js", "--body", "start()")
    request = operator.deny()
    assert request.needs == ["code on every site"]
    assert request.body == "**/app.js\nstart()"
    assert call.result().category == "policy-blocked"
    assert fetched(agent, "/app.js") == "No such page"
