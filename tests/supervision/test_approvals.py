import os

import pytest

from pilothouse.protocol import orders
from pilothouse.protocol.client.console_connection import OrderRefused
from tests.harness.operator import operating
from tests.harness.waiting import eventually

pytestmark = pytest.mark.usefixtures("policy")
COUNT = "document.title = Number(document.title.replace('Test', '')) + 1"


def test_an_approval_runs_one_call_once(agent, operator, show, site):
    url = show("")
    call = agent.begin("eval", COUNT)
    request = operator.request()
    assert (request.agent, request.body, request.page_url) == (agent.name, COUNT, url)
    assert request.needs == [f"code on {site.origin}"]
    assert agent("get", "title").text == "Test"
    operator.approve()
    assert call.result().ok().data["result"] == 1

    call = agent.begin("eval", COUNT)
    second = operator.deny("Once is enough")
    assert second.id != request.id
    call.result().failed("policy-blocked", "Once is enough")
    with pytest.raises(OrderRefused):
        operator.send(orders.Approve(request=second.id))
    assert agent("get", "title").text == "1"


def test_a_read_sends_nothing_before_approval(agent, operator, site):
    url = site.page("Words", headers={"Content-Type": "text/plain"})
    call = agent.begin("read", url)
    assert operator.request().body == url and not site.hits
    operator.approve()
    assert call.result().ok().text == "Words"


def test_a_request_outlasts_the_call_and_confirm_never_approves(hub, agent, show):
    show("")
    asked = agent.attempt("eval", COUNT).failed("confirmation-required", "no console")
    id, confirm = asked.details["confirmationId"], asked.action("approve-confirmation")
    assert agent.call(confirm).failed("confirmation-required").details["confirmationId"] == id
    assert agent.attempt("eval", COUNT).details["confirmationId"] == id
    assert agent("get", "title").text == "Test"
    with operating(hub.home) as operator:
        assert len(operator.requests) == 1
        operator.approve()
    hub.agent("stranger").attempt("confirm", id).failed("validation-error")
    assert [agent.call(confirm).ok().data["result"] for _ in range(2)] == [1, 1]
    assert agent("get", "title").text == "1"


def test_a_call_gives_up_after_wait_seconds(agent, operator, show, policy):
    show("")
    policy(wait_seconds=0.2)
    id = agent.attempt("eval", COUNT).failed("confirmation-required").details["confirmationId"]
    policy()
    joined = [agent.begin("confirm", id), agent.begin("eval", COUNT)]
    eventually(lambda: operator.session(agent.session).running)
    assert agent("session", "info")
    operator.approve()
    assert joined[0].result().ok().data["result"] == 1
    # The repeat either joined the request, or came too late and asks anew.
    eventually(lambda: joined[1].done() or operator.requests)
    assert agent("get", "title").text == "1"


def test_an_approval_is_for_the_exact_call(hub, agent, show):
    show("")
    agent.attempt("eval", "1")
    with operating(hub.home) as operator:
        operator.approve()
    agent.attempt("eval", "1 ").failed("confirmation-required")
    hub.agent("stranger", agent.session).attempt("eval", "1").failed("confirmation-required")
    assert agent("eval", "1").data["result"] == 1


def test_a_new_origin_asks_again(hub, agent, show, other_site):
    show("")
    id = agent.attempt("eval", COUNT).details["confirmationId"]
    with operating(hub.home) as operator:
        operator.approve()
    agent("open", other_site.page("<title>Bank</title>"))
    again = agent.attempt("confirm", id).failed("confirmation-required", other_site.origin)
    assert again.details["confirmationId"] != id
    assert agent("get", "title").text == "Bank"


def test_an_unused_approval_ends_with_its_session(hub, agent, show):
    show("")
    id = agent.attempt("eval", COUNT).details["confirmationId"]
    with operating(hub.home) as operator:
        operator.approve()
    agent("close")
    show("")
    agent.attempt("confirm", id).failed("policy-blocked", "was closed")


def test_a_steps_approval_does_not_pass_to_a_later_step(agent, operator, site, other_site):
    home = site.page("")
    away = other_site.page(f"<a href={home}>Back</a>")
    call = agent.begin("batch", f"open {home}", "eval 1", f"open {away}", "click a", "eval 2")
    operator.approve()
    assert operator.deny().needs == [f"code on {site.origin}"]
    assert len(call.result().failed("policy-blocked").data) == 4


def test_a_prompt_shows_all_of_a_step_and_its_code_decoded(agent, operator, site):
    call = agent.begin("diff", "url", "data:text/html;base64,PHA+aGk=", site.origin)
    body = operator.deny().body
    assert "diff url" in body and site.origin in body and "<p>hi" in body
    call.result().failed("policy-blocked")


def test_a_local_page_brings_no_other_file_with_it(agent, operator, tmp_path):
    folder = tmp_path / "site"
    folder.mkdir()
    (folder / "notes.txt").write_text("marmalade")
    (folder / "own.js").write_text("document.write('own')")
    (tmp_path / "far.js").write_text("document.write('marmalade')")
    tags = "<iframe src=notes.txt></iframe><script src=own.js></script><script src=../far.js>"
    (folder / "a.html").write_text(f"{tags}</script>")
    call = agent.begin("open", f"file://{folder}/a.html")
    operator.approve()
    call.result().ok()
    text = agent("snapshot").text
    assert "own" in text and "marmalade" not in text


def test_pasting_what_another_session_copied_is_asked_about(hub, agent, show):
    show("<input autofocus>")
    hub.agent(agent.name, f"{agent.session}-other")("clipboard", "write", "theirs")
    pastes = ["clipboard paste", "press Control+v", "press Shift+Insert", "keydown Control"]
    for words in pastes:
        agent.attempt(*words.split()).failed("confirmation-required", "clipboard")
    agent("fill", "input", "mine")
    agent("batch", "press Control+a", "press Control+x", "press Control+v", "clipboard paste")
    assert agent("get", "value", "input").text == "minemine"


def test_deny_withdraws(hub, agent, show):
    show("")
    asked = agent.attempt("eval", COUNT)
    agent.call(asked.action("deny-confirmation")).ok()
    assert hub.status()["pendingRequests"] == 0
    agent.call(asked.action("approve-confirmation")).failed("policy-blocked", "withdrawn")


def test_an_unanswered_request_expires_as_denied(agent, operator, show, policy):
    show("")
    policy(expire_seconds=0.2)
    agent.attempt("eval", COUNT).failed("policy-blocked", "expired")
    assert agent("get", "title").text == "Test"


def test_a_grant_for_the_session(agent, operator, show, other_site):
    show("")
    call = agent.begin("eval", "1")
    operator.approve("session")
    call.result().ok()
    agent("eval", "2")
    for move in (lambda: agent("open", other_site.page("")), lambda: (agent("close"), show(""))):
        move()
        call = agent.begin("eval", "3")
        operator.deny()
        call.result().failed("policy-blocked")


def test_a_saved_grant_outlives_the_hub_until_it_is_revoked(new_hub, site):
    agent, url = new_hub.agent(), site.page("Words")
    with operating(new_hub.home) as operator:
        call = agent.begin("read", url)
        operator.approve("always")
        call.result().ok()
    new_hub.stop()
    agent("read", url)
    with operating(new_hub.home) as operator:
        (grant,) = operator.latest["controls"].grants
        operator.send(orders.RevokeGrant(grant=grant.id))
    agent.attempt("read", url).failed("confirmation-required")


def test_strict_asks_once_per_origin_and_for_each_action(agent, operator, site, policy):
    policy("strict")
    call = agent.begin("open", site.page("<p><input type=password id=p></p><input title=Note>"))
    operator.request()
    assert not site.hits
    operator.approve()
    call.result().ok()
    ref = agent("snapshot").ref("textbox", "Note")
    shown_as = {ref: f'fill {ref} tulip (textbox "Note")', "#p": "fill '#p' '[REDACTED]'"}
    shown_as["p"] = "fill p '[REDACTED]'"  # a wrapper stands for its field
    for field, shown in shown_as.items():
        call = agent.begin("fill", field, "tulip")
        assert operator.approve().body == shown
        call.result().ok()


def test_a_batch_asks_once_before_any_step(agent, operator, site, other_site):
    pages = site.page("a"), other_site.page("b")
    call = agent.begin("batch", f"open {pages[0]}", "eval 1", f"open {pages[1]}", "eval 2")
    request = operator.request()
    assert set(request.needs) == {f"code on {site.origin}", f"code on {other_site.origin}"}
    assert not site.hits
    operator.approve()
    assert [step["success"] for step in call.result().ok().data] == [True] * 4


def test_a_batch_that_lands_elsewhere_stops_there_and_asks(agent, operator, site, other_site):
    url = site.redirect(other_site.page("<title>Test</title>"))
    call = agent.begin("batch", f"open {url}", f'eval "{COUNT}"')
    operator.approve()
    assert operator.request().needs == [f"code on {other_site.origin}"]
    operator.approve()
    assert call.result().ok().data[1]["result"]["result"] == 1
    assert len(site.hits_on(url)) == 1


@pytest.mark.parametrize("preset", ["open", "supervised"])
def test_no_command_reaches_the_hubs_own_files(hub, agent, show, policy, preset, tmp_path):
    show("<input type=file>")
    policy(preset)
    (tmp_path / "link").symlink_to(hub.home.operator_token)
    os.link(hub.home.config_file, tmp_path / "twin")
    for words, fields in [
        (["open", f"file://{hub.home.operator_token}"], {}),
        (["open", f"file://{tmp_path}/link"], {}),
        (["upload", "input", tmp_path / "link"], {}),
        (["screenshot", tmp_path / "twin"], {}),
        (["get", "title"], {"outputPath": hub.home.config_file}),
        (["--init-script", hub.home.operator_token, "open"], {}),
    ]:
        agent.attempt(*words, **fields).failed("policy-blocked", "own config")


def test_a_local_page_cannot_frame_the_hubs_own_files(hub, agent, policy, tmp_path):
    policy("open")
    (tmp_path / "a.html").write_text(f"<iframe src='file://{hub.home.config_file}'></iframe>Mine")
    agent("open", f"file://{tmp_path}/a.html")
    text = agent("snapshot").text
    assert "Mine" in text and "preset" not in text


def test_writes_outside_the_callers_folders_are_asked_about(agent, show, tmp_path):
    show("")
    (tmp_path / "away").symlink_to("/var")
    agent.attempt("screenshot", tmp_path / "away/a.png").failed("confirmation-required", "files")
    agent.attempt("get", "url", outputPath="/var/a.json").failed("confirmation-required", "files")
    agent("screenshot", tmp_path / "a.png")
