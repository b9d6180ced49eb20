"""One queue for consoles and devices, on the phone page's socket."""

import io
from urllib.request import urlopen

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from websockets.exceptions import InvalidStatus

from pilothouse.features.phone.views import request_view
from pilothouse.protocol import orders
from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.request_words import LINE_BREAK, marker
from pilothouse.protocol.state import RequestInfo
from tests.harness.operator import operating
from tests.harness.phone import on_socket, pair
from tests.harness.viewer import BLUE, RED, viewing
from tests.harness.waiting import eventually


@pytest.fixture
def device(operator):
    with on_socket(*pair(operator)) as device:
        yield device


def colour_at(picture, x, y):
    with urlopen(picture["source"]) as data:
        image = Image.open(io.BytesIO(data.read())).convert("RGB")
    pixel = image.getpixel([int(each * image.width / picture["width"]) for each in (x, y)])
    return pixel.index(max(pixel))


def test_the_first_answer_wins_and_the_other_side_is_told(agent, show, operator, device, hub):
    show("")
    call = agent.begin("eval", "1 + 1")
    device.show(id := operator.request().id)
    assert device.attempt("approve", request=id)["problem"] is None
    assert call.result().ok().data["result"] == 2
    with pytest.raises(OrderRefused, match=r"already been approved, by .* \(device iPhone\)"):
        operator.send(orders.Deny(request=id))
    assert "already been approved" in device.attempt("approve", request=id)["problem"]  # a replay
    row = next(row for row in hub.journal("--agent", agent.name) if row["kind"] == "request")
    assert row["outcome"] == "approved" and row["by"].endswith("(device iPhone)")

    call = agent.begin("eval", "2 + 2")
    device.show(id := operator.request().id)
    operator.deny("No")
    assert "already been denied" in device.attempt("approve", request=id)["problem"]
    eventually(lambda: device.latest("ended")["request"] == id)
    assert "(console " in device.latest("ended")["text"]
    call.result().failed("policy-blocked", "Reason: No")


def test_a_device_gives_only_its_few_orders(agent, show, operator, device):
    show("")
    call = agent.begin("eval", "1")
    id = operator.request().id
    assert "Open the request" in device.attempt("approve", request=id)["problem"]
    device.show(id)
    attempts = [
        ("approve", {"request": id, "scope": "always"}),
        ("deny", {"request": id, "text": "", "scope": "always"}),
        ("deny", {"request": id, "text": "x" * 4001}),
        ("start-pairing", {}),
        ("get-link", {"session": agent.session}),
    ]
    for order, fields in attempts:
        assert "did not understand" in device.attempt(order, **fields)["problem"]
    for order, fields in (("answer", {"text": "yes"}), ("take-handoff", {})):
        assert (
            "cannot be answered that way" in device.attempt(order, request=id, **fields)["problem"]
        )
    stalled = device.latest("beat")["at"] - 10
    assert "took too long" in device.attempt("approve", request=id, beat=stalled)["problem"]
    assert device.attempt("pause", agent="nobody", paused=True)["problem"] == "That agent has gone."
    assert device.attempt("approve", request=id)["problem"] is None
    call.result().ok()
    assert not operator.latest["controls"].grants


def test_calls_wait_with_no_console_if_a_phone_is_told_or_is_looking(agent, hub):
    def waits(notifications=""):
        hub.configure(f"[policy]\nwait_seconds = 0.1\n[notifications]\n{notifications}")
        result = agent.attempt("ask", "Go on?").failed("confirmation-required")
        agent.attempt("deny", result.details["confirmationId"])
        return "has not answered yet" in result.error

    def close_consoles():
        eventually(lambda: not hub.status()["consoles"])

    close_consoles()
    assert not waits('command = ["true"]')
    with operating(hub.home) as operator:
        paired = pair(operator)
    close_consoles()
    assert not waits()
    assert waits('command = ["true"]')
    with on_socket(*paired) as device:
        device.latest("queue")
        assert waits()
        hub.configure("")
        call = agent.begin("ask", "Which?")
        [request] = eventually(
            lambda: [
                r for r in device.latest("queue")["requests"] if r["preview"][0][0] == "Which?"
            ]
        )
        device.show(request["id"])
        device.attempt("answer", request=request["id"], text="The blue one")
        assert call.result().ok().data["answer"] == "The blue one"


def handoff_link(device, url, id):
    """Open a hand-off on the phone page at `url`, and return the live link that it leads to."""
    device.show(id)
    return url.removesuffix("/phone/") + device.attempt("take-handoff", request=id)["path"]


@pytest.mark.parametrize("away", [False, True])
def test_a_device_keeps_the_helm_until_it_is_revoked(agent, show, operator, hub, away):
    hub.configure("[policy]\nhelm_grace_seconds = 0")
    url, secret = pair(operator)
    show("<input>")
    call = agent.begin("handoff", "Sign in")
    with on_socket(url, secret) as device:
        link = handoff_link(device, url, operator.request().id)
    with viewing(link) as viewer:
        viewer.order("take-helm")  # with no admission
    eventually(lambda: not operator.session(agent.session).viewers)
    with viewing(link) as viewer:  # back from another app, in another tab
        assert viewer.state["helm"] == "you"
        if away:
            viewer.socket.close()
            eventually(lambda: not operator.session(agent.session).viewers)
        operator.send(orders.RevokeDevice(device=operator.latest["devices"].devices[0].id))
        eventually(lambda: viewer.socket.close_code and not operator.session(agent.session).helm)
    with pytest.raises(InvalidStatus, match="403"), viewing(link):
        pass
    taken = next(row for row in hub.journal("--agent", agent.name) if row["outcome"] == "taken")
    assert "device iPhone" in taken["by"]
    operator.deny()  # the hand-off has stayed open
    call.result().failed("policy-blocked")


def test_denying_a_handoff_frees_the_helm_that_the_phone_has_left(agent, show, operator, hub):
    hub.configure("[policy]\nhelm_grace_seconds = 0")
    url, secret = pair(operator)
    show("")
    call = agent.begin("handoff", "Sign in")
    with on_socket(url, secret) as device:
        with viewing(handoff_link(device, url, id := operator.request().id)) as viewer:
            viewer.order("take-helm")
        device.attempt("deny", request=id, text="")
    eventually(lambda: not operator.session(agent.session).helm)
    call.result().failed("policy-blocked")


def test_the_picture_is_of_the_page_as_the_agent_asked(agent, show, operator, device, hub):
    hub.configure("[policy]\nwait_seconds = 0")
    show(
        "<body style='margin:0;height:3000px;background:linear-gradient(red 800px,blue 0)'>"
        "<form method=post><button style='position:absolute;left:100px;top:50px;width:200px;"
        "height:40px'>Pay now</button></form>"
    )
    id = agent.attempt("click", "button").details["confirmationId"]
    device.show(id)
    first = device.latest("picture")
    assert first["box"] == [100, 50, 200, 40] and colour_at(first, 400, 400) == RED
    agent("scroll", "down", "1500")
    device.events.clear()
    device.show(id)
    assert device.latest("picture") == first
    agent.attempt("deny", id)


BLUE_BUTTON = "<button id=b style='background:#00f;color:#00f;width:150px;height:60px'"
RED_BUTTON = "<button style='background:red;color:red;width:150px;height:60px'>Delete</button>"
PAY = f"<form method=post>{BLUE_BUTTON}>Pay</button></form>"
DELETE = f"""{BLUE_BUTTON} onclick="fetch('/1', {{method: 'DELETE'}}); %s">Delete</button>"""
FORM = "<form id=f method=post><input type=hidden name=row value=1></form>"
BY_SCRIPT = f"""{BLUE_BUTTON} onclick="%s">Delete</button>"""
ROWS = f"{FORM}<li>1 {BY_SCRIPT}<li>2 {RED_BUTTON}"
SYNCHRONOUS = "x = new XMLHttpRequest(); x.open(`DELETE`, `/1`, false); x.send()"
LATER = "setTimeout(() => parentNode.remove(), 300)"
SWAP = "this.after(c = cloneNode()); c.style.background = `red`; hidden = true; f.submit()"
MARKS = {
    "its row goes": (f"<p>1 {DELETE % 'parentNode.remove()'}<p>2 {RED_BUTTON}", False),
    "it is pushed down": (f"<p id=n>{RED_BUTTON}<p>{DELETE % 'n.style.marginTop=`90px`'}", False),
    "it stays": (DELETE % "", True),
    "it stays, and a script sends a form": (f"{FORM}<p>{BY_SCRIPT % 'f.submit()'}", True),
    "it goes, and a script sends a form": (ROWS % "parentNode.remove(); f.submit()", False),
    "its row gets another record": (
        ROWS % "previousSibling.data = 2; style.background = `red`; f.submit()",
        False,
    ),
    "it goes after the prompt, with a form": (ROWS % f"f.submit(); {LATER}", False),
    "it goes after the prompt, with a fetch": (f"<p>1 {DELETE % LATER}<p>2 {RED_BUTTON}", False),
    "another fills its wrapper": (
        f"{FORM}<div style=display:inline-flex>{BY_SCRIPT % SWAP}</div>",
        False,
    ),
    "its menu closes": (
        f"<div style=position:absolute>{DELETE % 'style.visibility=`hidden`'}</div>{RED_BUTTON}",
        False,
    ),
    "it grows and says that it is busy": (
        ROWS % "textContent = `Wait`; style.scale = 1.1; style.pointerEvents = `none`; f.submit()",
        True,
    ),
    "it stays, in a synchronous request": (ROWS % SYNCHRONOUS, True),
    "it goes, before a synchronous request": (ROWS % f"parentNode.remove(); {SYNCHRONOUS}", False),
    "smooth scrolling": (
        f"<html style='scroll-behavior:smooth'><p style=height:4000px>{PAY}",
        True,
    ),
    "wider than a phone": (
        f"<meta name=viewport content='width=device-width,initial-scale=1'>"
        f"<div style='margin:300px 0 0 900px;width:400px'>{PAY}</div>",
        True,
    ),
}


@pytest.mark.parametrize("case", MARKS)
def test_the_mark_is_on_the_control(agent, show, operator, device, case):
    html, is_there = MARKS[case]
    if "phone" in case:
        show("")
        agent("set", "device", "Pixel 7")
    show(html)
    call = agent.begin("click", "#b")
    request = operator.request()
    device.show(request.id)
    x, y, width, height = (picture := device.latest("picture"))["box"]
    assert colour_at(picture, x + width / 2, y + height / 2) == BLUE

    def is_marked():  # in the console's live view
        return bool(request.commit.box) and request.id not in operator.latest["requests"].unmarked

    eventually(lambda: is_marked() == is_there)
    operator.deny()
    call.result()


def test_a_denied_request_from_another_control_names_both(agent, show, operator):
    for name in ("Delete draft", "Delete account"):
        url = show(DELETE.replace("Delete<", f"{name}<") % "")
        call = agent.begin("click", "#b")
        commit = operator.deny().commit
        call.result().failed("policy-blocked")
    assert commit.control == 'button "Delete draft"' and not commit.box
    assert f'click button "Delete account" on {url}' in commit.note


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("\r\n\t \u202e\u200b")))
def test_every_character_of_a_source_is_shown_or_marked(source):
    fields = dict.fromkeys(("id", "agent", "session", "title"), "x")
    request = RequestInfo(
        kind="approval", body=source, language="javascript", created_at=0, expires_at=0, **fields
    )
    lines = request_view(request).lines
    stands_for = {"tab": lambda _: "\t", "invisible": lambda text: chr(int(text[3:-1], 16))}
    read = ["".join(stands_for.get(tone, str)(text) for text, tone in line) for line in lines]
    assert "\n".join(read) == LINE_BREAK.sub("\n", source).removesuffix("\n")
    assert not any(marker(each) for line in lines for text, _ in line for each in text)
