import pytest

MASK = "[REDACTED]"


def test_cookies_reach_the_site_and_their_values_no_reply(agent, site, secret):
    agent.attempt("cookies", "set", "a", "b").failed("validation-error", "--url or --domain")
    agent.attempt("cookies", "set", "a", "b", "--domain", "a b").failed("validation-error", "host")
    url = site.page("Hello", "/deep/page")
    replies = [agent("cookies", "set", "early", secret, "--url", url, "--httpOnly")]
    agent("open", url)
    assert site.hits_on(url)[0].headers["cookie"] == f"early={secret}"
    replies += [agent("cookies", "set", "late", secret, "--same-site", "Strict"), agent("cookies")]
    assert agent.value("document.cookie") == f"late={secret}"
    found = {each["name"]: each for each in replies[-1].data["cookies"]}
    assert (found["early"]["httpOnly"], found["early"]["path"]) == (True, "/")
    assert (found["late"]["sameSite"], found["late"]["value"]) == ("Strict", MASK)
    assert secret not in str(replies)

    assert agent("cookies", "set", "late", "x", "--expires", "5").data == {"set": False}
    assert [each["name"] for each in agent("cookies", "get").data["cookies"]] == ["early"]
    agent("cookies", "clear")
    assert agent("cookies").data == {"cookies": []}
    for words in (["a", "x;y"], ["a", "x" * 5000], ["a", "b", "--same-site", "None"]):
        agent.attempt("cookies", "set", *words).failed("upstream-error", "the cookie")


def test_storage_shows_only_plain_settings(agent, site, secret, assert_unseen):
    agent("open")
    agent.attempt("storage", "local").failed("upstream-error", "no storage")
    agent("open", site.page("Hello"))
    replies = []
    for area in ("local", "session"):
        for key, value in (("theme", "dark"), ("key", secret), ("__proto__", secret)):
            replies.append(agent("storage", area, "set", key, value))
        assert agent.value(f"{area}Storage.getItem('key').length") == len(secret)
        replies.append(agent("storage", area))
        assert replies[-1].data == {"data": {"theme": "dark", "key": MASK, "__proto__": MASK}}
        assert agent("storage", area, "key").data == {"key": "key", "value": MASK}
        assert agent("storage", area, "get", "none").data == {"key": "none", "value": None}
        agent("storage", area, "clear")
        assert agent.value(f"{area}Storage.length") == 0
    agent.value("localStorage.big = 'x'.repeat(5242870), 1")
    agent.attempt("storage", "local", "set", "more", "x" * 99).failed("upstream-error", "full")
    replies.append(agent.attempt("storage", "local", "set", "key", f"-{secret}"))
    assert_unseen(secret, replies)


def test_storage_is_that_of_the_chosen_frame(agent, site, other_site):
    inner = other_site.page("<script>localStorage.theme = 'inner'</script>")
    agent("open", site.page(f"<iframe src='{inner}'></iframe>"))
    assert agent("storage", "local").data == {"data": {}}
    agent("frame", "iframe")
    assert agent("storage", "local").data == {"data": {"theme": "inner"}}


@pytest.mark.parametrize(
    "command",
    [
        "cookies set name SECRET --domain example.test",
        "storage local set name SECRET",
        "set credentials someone SECRET",
        'set headers {"X-Team":"SECRET"}',
        "auth save gated --url http://localhost/ --username someone --password SECRET",
        '--headers {"X-Team":"SECRET"} open SITE',
        "--proxy http://someone:SECRET@127.0.0.1:PORT open SITE",
        "cookies",
        "state list",
        "auth list",
        "profiles",
    ],
)
def test_credentials_wait_for_a_prompt_without_secrets(hub, agent, operator, site, secret, command):
    hub.configure("")
    for word, value in (("SECRET", secret), ("SITE", site.origin), ("PORT", str(site.port))):
        command = command.replace(word, value)
    pending = agent.begin(*command.split())
    request = operator.deny()
    reply = pending.result().failed("policy-blocked")
    assert request.needs[0].startswith("launch" if "--proxy" in command else "credentials")
    assert secret not in f"{request} {reply} {operator.entries}"
    assert not site.hits
