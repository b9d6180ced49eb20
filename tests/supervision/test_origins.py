"""Rules and --allowed-domains hold however a page is reached."""

import random

import pytest

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.origins import OriginPattern, origin_of
from pilothouse.config.settings import PolicySettings
from pilothouse.sessions.blocklist import denied_origins
from pilothouse.sessions.policy import decide

ROUTES = {
    "link": "<a id=go href={url}>Go</a>",
    "redirect": "<a id=go href={redirect}>Go</a>",
    "script": "<button id=go onclick='location = `{url}`'>Go</button>",
    "form": "<form method=post action={url}><button id=go>Go</button></form>",
    "new tab": "<a id=go target=_blank href={redirect}>Go</a>",
    "popup": "<button id=go onclick='window.open(`{url}`)'>Go</button>",
}


@pytest.fixture(params=["rule", "allowed-domains"])
def forbidden(request, agent, policy, other_site):
    """The URL of a page that the agent may not reach."""
    if request.param == "rule":
        policy("open", {"origin": "localhost", "decision": "deny"})
    else:
        policy("open")
        agent("--allowed-domains", "127.0.0.1", "open")
    other_site.page("Forbidden", "/page")
    return f"{other_site.cross_site}/page"


def test_no_route_reaches_a_forbidden_origin(agent, site, other_site, show, forbidden):
    redirect = site.redirect(forbidden)
    for route, html in ROUTES.items():
        home = show(html.format(url=forbidden, redirect=redirect))
        result = agent.attempt("click", "#go")
        assert result.category == "policy-blocked", (route, result.text)
        assert agent("get", "url").text == home
    for verb in (["open"], ["tab", "new"], ["read"]):
        for url in (forbidden, redirect):
            agent.attempt(*verb, url).failed("policy-blocked")
    show(f"<iframe src={redirect}></iframe><iframe src={forbidden}></iframe>")
    assert not other_site.hits


def test_allowed_domains_also_stops_what_a_page_fetches(agent, site, other_site, policy):
    policy("open")
    away = other_site.cross_site
    agent("--allowed-domains", "127.0.0.1", "open", site.page(f"<img src={away}/a.png>"))
    agent.value(f"fetch('{away}', {{mode: 'no-cors'}}).catch(String)")
    agent.value(f"new Promise(r => new WebSocket('{away.replace('http', 'ws')}').onerror = r)")
    assert not other_site.hits


def test_a_click_towards_a_new_origin_asks_first(agent, operator, show, other_site, policy):
    policy("open", {"effect": "navigate", "origin": other_site.origin, "decision": "ask"})
    show(f"<a href={other_site.page('<title>There</title>')}>Go</a>")
    call = agent.begin("click", "a")
    assert operator.request().needs == [f"navigate on {other_site.origin}"]
    assert not other_site.hits
    operator.approve()
    call.result().ok()
    assert agent("get", "title").text == "There"


def test_a_read_that_redirects_asks_about_the_new_origin(agent, operator, site, other_site, policy):
    call = agent.begin("read", site.redirect(other_site.page("<p>Words</p>")))
    operator.approve()
    assert operator.request().needs == [f"fetch on {other_site.origin}"] and not other_site.hits
    operator.approve()
    assert "Words" in call.result().ok().text


def test_a_rule_holds_for_a_frame_of_another_page(agent, show, site, policy):
    inner = site.page("<button onclick='fetch(`/paid`)'>Pay</button>")
    show(f"<iframe src={inner.replace(site.origin, site.cross_site)}></iframe>")
    pay = agent("snapshot", "-i").ref("button", "Pay")
    denials = [{"effect": each, "origin": "localhost"} for each in ("interact", "observe")]
    policy("open", *(rule | {"decision": "deny"} for rule in denials))
    for words in (
        ["click", pay],
        ["find", "text", "Pay"],
        ["press", "Enter"],
        ["snapshot"],
        ["read"],
        ["get", "text", "body"],
        ["wait", "--text", "Pay"],
        ["screenshot"],
    ):
        agent.attempt(*words).failed("policy-blocked", "localhost")
    assert not site.hits_on("/paid")


def test_the_first_matching_rule_wins():
    rules = [
        {"agent": "ci-*", "session": "nightly", "decision": "allow"},
        {"effect": "code", "origin": "*.bank.test", "decision": "deny"},
        {"effect": "code", "decision": "allow"},
    ]

    def decision(origin, agent="me", session="s"):
        return decide(
            PolicySettings(rules=rules), Permission(Effect.CODE, origin), agent, session
        ).decision

    assert decision("https://www.bank.test") == decision("*") == "deny"
    assert decision("https://bank.test", "CI-1") == "deny"
    assert decision("https://bank.test", "CI-1", "nightly") == "allow"
    assert decision("https://notbank.test") == "allow"


@pytest.mark.parametrize(
    ("pattern", "url", "matches"),
    [
        ("https://a.test", "HTTPS://A.test.:443/x", True),
        ("https://a.test", "https://a.test:8443/", False),
        ("https://a.test", "http://a.test/", False),
        ("a.test", "http://a.test:81/", True),
        ("a.test", "https://a.test.evil.test/", False),
        ("a.test", "https://a.test@evil.test/", False),
        ("a.test", "https://evil.test\\@a.test/", False),
        ("a.test", "blob:https://a.test/1", True),
        ("bücher.test", "https://xn--bcher-kva.test/", True),
        ("*.a.test", "https://x.y.a.test/", True),
    ],
)
def test_origin_patterns(pattern, url, matches):
    assert OriginPattern.parse(pattern).matches(origin_of(url)) == matches


def test_a_blocklist_agrees_with_the_rules_and_the_allowed_domains():
    chance = random.Random(12)
    hosts = ["a.test", "x.a.test", "y.x.a.test", "ba.test"]
    origins = [f"{s}://{h}{p}" for s in ("http", "https") for h in hosts for p in ("", ":81")]

    def pattern():
        host = chance.choice(["*", *hosts, *(f"*.{each}" for each in hosts)])
        return chance.choice(["", "https://"]) + host + chance.choice(["", ":81", ":*"])

    def rule():
        choices = {
            "origin": [None, pattern(), pattern()],
            "effect": [None, "navigate", "code"],
            "agent": [None, "me", "you"],
            "decision": ["allow", "ask", "deny"],
        }
        return {key: value for key, each in choices.items() if (value := chance.choice(each))}

    def blocks(blocklist, origin):
        return next((blocks for each, blocks in blocklist.entries if each.matches(origin)), False)

    for _ in range(300):
        policy = PolicySettings(rules=[rule() for _ in range(4)])
        allowed = [OriginPattern.parse(pattern()) for _ in range(2)]
        blocklist = denied_origins(policy, "me", "s")
        for origin in origins:
            denied = (
                decide(policy, Permission(Effect.NAVIGATE, origin), "me", "s").decision == "deny"
            )
            outside = not any(each.matches(origin) for each in allowed)
            assert blocks(blocklist, origin) == denied
            assert blocks(blocklist.within(allowed), origin) == (denied or outside)


def test_what_cannot_run_says_why_and_asks_nobody(agent, show, site, policy):
    show("")
    agent.attempt("--restore", "open", site.page("")).failed("validation-error", "session starts")
    policy("open", {"origin": "*.bank.example", "decision": "deny"})
    agent.attempt("state", "save", "x").failed("policy-blocked", "denies it on *.bank.example")
