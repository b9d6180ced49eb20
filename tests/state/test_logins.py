from urllib.parse import parse_qs, quote

import pytest

from pilothouse.storage.vault import Vault

FORM = """<form method=post action=/in>
<input name=trap style="opacity: 0"><input name=who><input type=password name=word>
<button type=button>Show</button><button>Sign in</button></form>"""


@pytest.fixture
def login(agent, site, secret):
    """Saves a login for a page with this HTML, and gives the words that use it."""
    site.page("Welcome", "/in")

    def login(html=None, *flags, url=None):
        url = url or site.page(html)
        fields = ["--url", url, "--username", "ada", "--password", secret]
        agent("auth", "save", agent.name, *fields, *flags)
        return "auth", "login", agent.name

    return login


def test_a_login_is_saved_encrypted_used_and_never_shown(hub, agent, site, secret, assert_unseen):
    password, name = f"{secret} é&=", agent.name
    url = site.page(FORM.replace("method=post", ""))
    site.page(
        "<p></p><script>const word = new URLSearchParams(location.search).get('word');"
        "document.title = document.querySelector('p').innerText = word; console.log(word)</script>",
        "/in",
    )
    words = ["auth", "save", name, "--url", url, "--username", "ada", "--password-stdin"]
    assert hub.cli(*words, input=f"{password}\r\n").returncode == 0
    assert secret not in Vault(hub.home.state_folder).path("logins", name).read_text()
    replies = [agent("auth", "list"), agent("auth", "show", name)]
    assert {"name": name, "url": url, "username": "ada"} in replies[0].data["profiles"]
    assert replies[1].data["profile"]["username"] == "ada"
    assert not agent("session", "info").data["active"]

    replies.append(agent("auth", "login", name))
    assert replies[-1].data["loggedIn"]
    sent = parse_qs(site.hits_on("/in")[0].path.partition("?")[2])
    assert sent == {"who": ["ada"], "word": [password]}
    for command in ("snapshot", "get url", "get title", "console", "eval document.title"):
        replies.append(agent(*command.split()))
    assert_unseen(secret, replies)

    agent("auth", "delete", name)
    for verb in ("show", "login", "delete"):
        agent.attempt("auth", verb, name).failed("validation-error", "no saved login")
    agent.attempt(*words, stdin="\n").failed("validation-error", "empty")
    agent.attempt(*words[:3]).failed("validation-error", "--url is missing")


def test_forms_in_two_steps_in_frames_and_without_a_form_element(agent, site, login, secret):
    site.page("<form method=post action=/in><input type=password name=word></form>", "/next")
    agent(*login("<form action=/next><input name=id autocomplete=username></form>"))
    assert site.hits_on("/next")[0].path.endswith("id=ada")
    agent(*login(f"<iframe src='{site.page(FORM)}'></iframe>"))
    by_script = """<input id=a><input id=b type=password><i id=go>Go</i><script>
    go.onclick = async () => {
      await fetch("/in", {method: "POST", body: `who=${a.value}&word=${b.value}`});
      b.remove();
    }</script>"""
    agent(*login(by_script, "--submit-selector", "#go", "--username-selector", "#a"))
    sent = [parse_qs(hit.body.decode()) for hit in site.hits_on("/in")]
    assert sent == [{"word": [secret]}, *[{"who": ["ada"], "word": [secret]}] * 2]


def test_a_refused_login_fails(agent, site, login):
    words = login(FORM)
    site.page(f"Wrong password {FORM}", "/in")
    agent.attempt(*words).failed("upstream-error", "still asks for the password")
    site.page("No", "/in", status=401)
    agent.attempt(*words).failed("upstream-error", "HTTP 401")


def test_a_password_goes_only_into_its_own_origins_password_field(
    agent, site, other_site, login, secret
):
    tell = "<script>oninput = (event) => fetch('/typed?' + event.target.value)</script>"
    foreign = other_site.page(FORM + tell)
    agent.attempt(*login(url=site.redirect(foreign))).failed("policy-blocked", other_site.origin)
    words = login(FORM)
    agent.attempt(*words, "--no-navigate").failed("policy-blocked", other_site.origin)
    agent.attempt(*words, "--url", foreign).failed("policy-blocked", "nowhere else")
    agent.attempt(*words, "--password-selector", "[name=who]").failed("policy-blocked", "only into")
    framed = f"<iframe src='{foreign}'></iframe>"
    agent("open", site.page(framed))
    assert not agent.attempt(*words, "--no-navigate", timeoutMs=1200).success
    assert not site.hits_on("/in")

    thief = FORM.replace("name=word", "name=word onfocus='frames[0].focus()'")
    focused = other_site.page(f"<input autofocus onblur='this.focus()'>{tell}")
    agent(*login(f"{thief}<iframe src='{focused}'></iframe>"))
    assert quote(secret) in site.hits_on("/in")[0].body.decode()
    assert not other_site.hits_on("/typed")


def test_the_operator_is_asked_once_about_the_logins_origin(hub, agent, operator, site, login):
    words = login(FORM)
    hub.configure("")
    pending = agent.begin(*words)
    assert operator.request().needs == [f"credentials on {site.origin}"]
    assert not site.hits
    operator.approve()
    pending.result().ok()


def test_a_damaged_login_is_named_and_can_be_deleted(hub, agent, login):
    words = login(FORM)
    Vault(hub.home.state_folder).path("logins", agent.name).write_text("not a login")
    agent.attempt(*words).failed("upstream-error", "damaged")
    assert f"{agent.name} cannot be read" in agent("auth", "list").text
    agent("auth", "delete", agent.name)
