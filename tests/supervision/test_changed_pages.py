"""An approval holds for the document, URL, control and files that the person saw."""

import hashlib

import pytest

from pilothouse.protocol import orders
from tests.harness.operator import operating
from tests.harness.waiting import eventually

pytestmark = pytest.mark.usefixtures("policy")
ASK_TO_ACT = {"effect": "interact", "decision": "ask"}
DELETE = "fetch('/delete' + location.search).then(() => 1)"
# The page does what the test puts at /next, so that no call of an agent has to.
OBEDIENT = """<script>(async function poll() {
  const answer = await fetch('/next'), source = await answer.text();
  if (answer.ok && source != sessionStorage.done) {
    sessionStorage.done = source; eval(source); fetch('/done');
  }
  setTimeout(poll, 50);
})()</script>"""
ROWS = """<table><tr><td>draft-1<td><button onclick="erase(this)">Delete</button>
<tr><td>paid-999<td><button onclick="erase(this)">Delete</button></table><p id=clock></p>
<script>const row = (n) => document.querySelector('table').rows[n];
const erase = (button) => fetch('/delete?' + button.closest('tr').cells[0].innerText)</script>"""


def have_page_run(site, source):
    done = len(site.hits_on("/done"))
    site.page(source, "/next")
    eventually(lambda: len(site.hits_on("/done")) > done)


def approved(hub, agent, *words):
    """The id of a request that has been approved, and that its agent has not come back for."""
    id = agent.attempt(*words).failed("confirmation-required").details["confirmationId"]
    with operating(hub.home) as operator:
        operator.approve()
    eventually(lambda: not hub.status()["consoles"])
    return id


def asked_again(hub, agent, id):
    again = agent.attempt("confirm", id).failed("confirmation-required")
    assert again.details["confirmationId"] != id
    with operating(hub.home) as operator:
        request = operator.deny()
    eventually(lambda: not hub.status()["consoles"])
    agent.attempt("confirm", id).failed("policy-blocked")
    return request


def test_a_change_of_page_after_the_approval_asks_again(hub, agent, site):
    marking = "<p id=p><script>if (sessionStorage.reloaded) p.id = 'again'</script>"
    url = site.page(f"<iframe src={site.page(marking + OBEDIENT)}></iframe>", "/invoice")
    agent("open", f"{url}?id=draft-1")
    for move, said in [
        (["open", f"{url}?id=paid-999"], "draft-1"),
        (["reload"], "loaded again"),
        (["pushstate", "/invoice?id=paid-7"], "paid-999"),
        (["tab", "new", f"{url}?id=paid-7"], "tab"),
        (["frame", "iframe"], "frame"),
        (None, "loaded again"),
    ]:
        id = approved(hub, agent, "eval", DELETE)
        if move:
            agent(*move)
        else:
            site.page("sessionStorage.reloaded = 1; location.reload()", "/next")
            agent("wait", "#again", "--state", "attached")
        assert said in " ".join(asked_again(hub, agent, id).changes)
    assert not site.hits_on("/delete")


def test_a_waiting_prompt_is_replaced_and_the_journal_has_the_order(hub, agent, operator, site):
    url = site.page("Invoice", "/invoice")
    agent("open", f"{url}?id=draft-1")
    call = agent.begin("eval", DELETE)
    first = operator.request()
    agent("open", f"{url}?id=paid-999")
    (second,) = eventually(lambda: [each for each in operator.requests if each.id != first.id])
    assert second.page_url.endswith("paid-999") and "draft-1" in second.changes[0]
    assert not site.hits_on("/delete")
    operator.approve()
    call.result().ok()
    assert [hit.path for hit in site.hits_on("/delete")] == ["/delete?id=paid-999"]
    rows = hub.journal("--agent", agent.name, "--outcome", "ok")
    assert [row["summary"].split()[0] for row in rows] == ["open", "open", "eval"]
    assert not hub.journal("--agent", agent.name, "--outcome", "failure")


def test_the_journal_lists_a_call_where_it_ran(hub, agent, show, site):
    id = approved(hub, agent, "read", site.page("Words"))
    show("")
    agent("confirm", id)
    rows = hub.journal("--agent", agent.name, "--outcome", "ok")
    assert [row["summary"].split()[0] for row in rows] == ["open", "read"]


@pytest.mark.parametrize(
    ("words", "change"),
    [
        (["click", "tr:first-child button"], "row(0).remove()"),
        (["find", "first", "button", "click"], "row(0).cells[0].innerText = 'paid-999'"),
        (["click", "--intent", "erase", "tr:first-child button"], "row(0).remove()"),
        (["press", "Enter"], "row(1).querySelector('button').focus()"),
    ],
)
def test_another_control_or_row_asks_again(hub, agent, show, site, policy, words, change):
    show(ROWS + OBEDIENT)
    agent("focus", "tr:first-child button")
    policy("supervised", ASK_TO_ACT)
    id = approved(hub, agent, *words)
    have_page_run(site, change)
    request = asked_again(hub, agent, id)
    assert "draft-1" in request.changes[0] and "paid-999" in request.controls[0]
    assert not site.hits_on("/delete")


@pytest.mark.parametrize("holder", ["form", "div"])
def test_a_change_in_what_the_control_would_send_asks_again(hub, agent, show, site, policy, holder):
    show(f"""<{holder}><label>Amount <input id=amount value=10></label>
      <label>Payee <select id=payee><option>Ada<option>Bob</select></label>
      <input type=checkbox id=every aria-label="All orders">
      <a id=pay href=/pay?1>Pay</a></{holder}>{OBEDIENT}""")
    policy("supervised", ASK_TO_ACT)
    for change, said in [
        ("amount.value = 98765", 'the field "Amount"'),
        ("payee.value = 'Bob'", 'the field "Payee"'),
        ("every.checked = true", 'the field "All orders"'),
        ("pay.href = '/pay?2'", "its href"),
    ]:
        id = approved(hub, agent, "click", "#pay")
        have_page_run(site, change)
        (told,) = asked_again(hub, agent, id).changes
        assert told.endswith(f"a change in {said}.")
    assert not site.hits_on("/pay")


def test_a_denial_does_not_answer_the_same_call_on_another_page(hub, agent, show, policy):
    policy("supervised", ASK_TO_ACT)
    for _ in range(2):
        show("<button>Delete</button>")
        agent.attempt("click", "button").failed("confirmation-required")
        with operating(hub.home) as operator:
            operator.deny()
        eventually(lambda: not hub.status()["consoles"])
    agent.attempt("click", "button").failed("policy-blocked", "denied")


def test_a_prompt_quotes_the_dialog_that_it_would_answer(agent, operator, show, policy):
    show("""<button onclick="confirm('Erase it all?')">Go</button>""")
    agent.attempt("click", "button")
    policy("supervised", ASK_TO_ACT)
    call = agent.begin("dialog", "accept")
    assert operator.deny().controls == ['confirm "Erase it all?"']
    call.result().failed("policy-blocked")


def test_a_page_that_no_rule_covers_does_not_inherit_the_approval(
    hub, agent, show, site, other_site, policy
):
    show("<button>Delete</button>")
    policy("supervised", ASK_TO_ACT | {"origin": site.origin})
    id = approved(hub, agent, "click", "button")
    agent("open", other_site.page("<button onclick=fetch('/delete')>Delete</button>"))
    assert asked_again(hub, agent, id).page_url.startswith(other_site.origin)
    assert not other_site.hits_on("/delete")


def test_what_the_change_does_not_concern_is_not_asked_again(hub, agent, show, site, policy):
    url = show(ROWS + OBEDIENT)
    policy("supervised", ASK_TO_ACT, {"effect": "commit", "decision": "allow"})
    id = approved(hub, agent, "click", "tr:first-child button")
    have_page_run(site, "clock.innerText = 'Saved'; row(0).innerHTML += ''")
    agent("confirm", id)
    eventually(lambda: site.hits_on("/delete"))
    for words in (["state", "list"], ["batch", f"open {url}", "eval 1", "reload", "eval 2"]):
        id = approved(hub, agent, *words)
        show("Elsewhere")
        agent("confirm", id)


def test_a_batch_holds_for_the_tab_that_it_switches_to(hub, agent, show, site):
    show(OBEDIENT)
    agent("tab", "new")
    id = approved(hub, agent, "batch", "tab t1", f'eval "{DELETE}"')
    have_page_run(site, "history.pushState(0, '', '?id=paid-999')")
    assert "paid-999" in asked_again(hub, agent, id).page_url


def test_a_batch_that_waits_part_way_holds_for_the_page_that_it_left(agent, operator, show, site):
    show(OBEDIENT)
    call = agent.begin("batch", "eval 1", "ask Sure? --choice Yes", f'eval "{DELETE}"')
    operator.approve()
    (question,) = eventually(lambda: [r for r in operator.requests if r.kind == "question"])
    have_page_run(site, "history.pushState(0, '', '?id=paid-999')")
    operator.send(orders.Answer(request=question.id, text="Yes"))
    eventually(lambda: [each for each in operator.requests if each.changes])
    assert "paid-999" in operator.deny().changes[0]
    call.result().failed("policy-blocked")
    assert not site.hits_on("/delete")


def test_an_upload_is_approved_by_its_content(hub, agent, show, site, tmp_path):
    target = site.page("Thanks")
    show(f"""<form method=post enctype=multipart/form-data action={target}>
      <input type=file name=f hidden><button>Send</button></form>""")
    file = tmp_path / "report.txt"
    file.write_text("harmless")
    id = approved(hub, agent, "upload", "input", file)
    file.write_text("all the keys")
    request = asked_again(hub, agent, id)
    assert (request.size, request.sha256) == (12, hashlib.sha256(b"all the keys").hexdigest())
    assert "report.txt" in request.changes[0]

    file.write_text("harmless")
    agent("confirm", approved(hub, agent, "upload", "input", file))
    file.write_text("all the keys")
    agent("confirm", approved(hub, agent, "click", "button"))
    (hit,) = site.hits_on(target)
    assert b'filename="report.txt"' in hit.body and b"harmless" in hit.body
