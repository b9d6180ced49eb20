"""Who sees and does what through a live link's socket."""

from contextlib import ExitStack

import httpx
from websockets.sync.client import connect

from pilothouse.features.links.live_socket import CROWDED, ENDED, MAX_VIEWERS
from pilothouse.protocol import orders
from tests.harness.hub import OPEN
from tests.harness.operator import operating
from tests.harness.viewer import BLUE, GREEN, RED, hue, link_of, picture, sees, socket_url, viewing
from tests.harness.waiting import eventually


def painted(colour, html=""):
    return f"<body style='background:{colour}'>{html}"


def test_a_console_can_take_the_helm_from_a_viewer(agent, operator, show):
    show("<input autofocus>")
    with viewing(link_of(operator, agent.session)) as viewer:
        viewer.order("take-helm")
        operator.send(orders.TakeHelm(session=agent.session))
        eventually(lambda: viewer.state["helm"] == "other")
        assert viewer.attempt("take-helm") == "Someone else has the helm."
        assert viewer.attempt("steer", gesture={"kind": "key", "key": "a"})
        operator.send(orders.ReturnHelm(session=agent.session))
    agent("get", "title")


def test_nobody_else_sees_what_the_holder_does(agent, operator, show, site):
    secret = site.page(
        painted("blue", "<title>Bank</title><script>onkeydown = () => alert('Balance')</script>"),
        "/bank",
    )
    show(painted("lime", f"<a href='{secret}'>Go</a>"))
    link = link_of(operator, agent.session)
    view_only = link_of(operator, agent.session, "view")
    with viewing(link) as holder, viewing(link) as rival, viewing(view_only) as watcher:
        sees(watcher, GREEN)
        holder.order("take-helm")
        holder.press("Tab", "Enter")
        sees(holder, BLUE)
        holder.press("a")
        eventually(lambda: holder.state["tabs"][0]["dialog"])
        with viewing(view_only) as latecomer:
            assert latecomer.state["helm"] == "other"
        assert rival.attempt("take-helm") == "Someone else has the helm."
        assert rival.attempt("answer-dialog", accept=True)
        holder.order("answer-dialog", accept=True)
        holder.order("travel", direction="back")
        eventually(lambda: holder.state["tabs"][0]["title"] == "Test")
        sees(holder, GREEN)
        seen = len(watcher.frames)
        holder.order("return-helm")
        eventually(lambda: len(watcher.frames) > seen)
    for other in (rival, watcher, latecomer):
        assert BLUE not in map(hue, other.frames)
        assert not any(word in str(other.of_kind("state")) for word in ("bank", "Bank", "Balance"))


def test_a_private_value_in_the_clear_hides_the_page_afterwards(agent, operator, show):
    show(painted("lime", "<input autocomplete=cc-number autofocus>"))
    with viewing(link_of(operator, agent.session)) as viewer:
        operator.send(orders.TakeHelm(session=agent.session))
        operator.press(agent.session, *"41112222")
        eventually(lambda: viewer.state["helm"] == "other")
        seen = len(viewer.frames)
        operator.send(orders.ReturnHelm(session=agent.session))
        eventually(lambda: viewer.state["withheld"])
        agent.value("document.body.textContent = document.querySelector('input').value")
        with viewing(link_of(operator, agent.session, "view")) as latecomer:
            eventually(lambda: latecomer.state["withheld"])
        assert len(viewer.frames) == seen and not latecomer.frames
        show(painted("blue"))
        sees(viewer, BLUE)


def test_a_site_that_the_agent_may_not_observe_is_hidden(hub, agent, operator, show, other_site):
    url = other_site.page(painted("blue", "<title>Bank</title>"), "/bank")
    show(painted("lime"))
    rule = f'effect = "observe"\norigin = "{other_site.origin}"\ndecision = "deny"'
    hub.configure(f"{OPEN}[[policy.rules]]\n{rule}")
    with viewing(link_of(operator, agent.session, "view")) as viewer:
        sees(viewer, GREEN)
        agent.attempt("open", url)
        eventually(lambda: viewer.state["withheld"])
        with viewing(link_of(operator, agent.session)) as holder:
            assert holder.state["withheld"]
            holder.order("take-helm")
            sees(holder, BLUE)
            holder.order("return-helm")
        show(painted("red"))
        sees(viewer, RED)
        show(painted("red", f"<iframe src='{url}' width=900 height=600></iframe>"))
        eventually(lambda: viewer.state["withheld"])
    assert BLUE not in map(hue, viewer.frames)
    assert "bank" not in str(viewer.of_kind("state")).lower()


def test_the_helm_waits_for_its_viewer_and_then_returns(agent, operator, show, hub):
    show("Hello")
    link = link_of(operator, agent.session)
    handoff = agent.begin("handoff", "Sign in")
    request = operator.request()
    hub.configure(OPEN + "helm_grace_seconds = 60")
    agent("session", "list")  # a call reads the config
    with viewing(f"{link}?seat=mine") as viewer:
        viewer.order("take-helm")
    with viewing(f"{link}?seat=guess") as stranger, viewing(f"{link}?seat=mine") as viewer:
        assert (stranger.state["helm"], viewer.state["helm"]) == ("other", "you")
        hub.configure(OPEN + "helm_grace_seconds = 0")
        agent("session", "list")
    eventually(lambda: any("link viewer went away" in e.summary for e in operator.entries.values()))
    assert operator.requests == [request]
    with viewing(link) as viewer:
        viewer.order("decline", reason="Later")
    handoff.result().failed("policy-blocked", "Later")


def test_a_link_grants_nothing_else(agent, operator, show, hub, other_site):
    show(f"<a href='{other_site.page('Denied')}'>Go</a>")
    hub.configure(f'[[policy.rules]]\norigin = "{other_site.origin}"\ndecision = "deny"')
    waiting = [agent.begin("eval", "'classified'"), agent.begin("ask", "Which plan?")]
    ids = [each.id for each in eventually(lambda: operator.requests[1:] and operator.requests)]
    with viewing(link_of(operator, agent.session, "view")) as watcher:
        assert "watching only" in watcher.attempt("take-helm")
    with viewing(link_of(operator, agent.session)) as viewer:
        assert "do not have the helm" in viewer.attempt(
            "steer", gesture={"kind": "pick", "index": 0}
        )
        viewer.order("take-helm")
        for id in ids:
            assert viewer.attempt("approve", request=id)
            assert viewer.attempt("answer", request=id, text="Pro")
        assert viewer.attempt("decline", reason="No")
        assert viewer.attempt("go-to", url=other_site.origin)
        assert viewer.attempt("close-session")
        assert viewer.attempt("steer", gesture={"kind": "paste", "text": "x" * 2**20})
        for count, junk in enumerate(["{", "[]", "[" * 9999, b"\0"], len(viewer.of_kind("done"))):
            viewer.socket.send(junk)
            assert eventually(lambda at=count: viewer.of_kind("done")[at:])[0]["problem"]
        viewer.press("Tab", "Enter")
        assert "denies" in eventually(lambda: viewer.of_kind("notice"))[0]["text"]
        viewer.order("return-helm")
    assert not other_site.hits
    assert [each.id for each in operator.requests] == ids
    assert "classified" not in str(viewer.events) and "Which plan" not in str(viewer.events)
    for id in ids:
        operator.send(orders.Deny(request=id))
    assert [call.result().category for call in waiting] == ["policy-blocked"] * 2


def test_a_handoff_waits_for_a_viewer_with_no_console(agent, show, hub):
    show("Hello")
    with operating(hub.home) as operator:
        link = link_of(operator, agent.session)
    with viewing(link) as viewer:
        handoff = agent.begin("handoff", "Sign in")
        eventually(lambda: viewer.state["handoffs"] == ["Sign in"])
        viewer.order("take-helm")
        viewer.order("return-helm")
        handoff.result().ok()


def test_pictures_are_shared_fresh_and_whole(agent, operator, show):
    show(painted("red"))
    agent("set", "viewport", 1600, 900)
    link = link_of(operator, agent.session)
    operator.send(orders.Watch(session=agent.session))
    with viewing(link) as slow, viewing(link) as quick:
        slow.draws = False
        agent.value("document.body.style.background = 'lime'")
        sees(quick, GREEN)
        assert picture(quick.frames[-1]).size == (1600, 900)
        for shade in (100, 150, 200, 250):
            seen = len(quick.frames)
            agent.value(f"document.body.style.background = 'rgb(0 0 {shade})'")
            eventually(lambda seen=seen: quick.frames[seen:])
        seen = len(slow.frames)
        slow.tell("shown")
        assert hue(eventually(lambda: slow.frames[seen:])[0]) == BLUE and seen <= 2

        def console_sees(colour):
            operator.send(orders.NextFrame())
            view = "frame" in operator.latest and operator.latest["frame"].view
            return view and view.picture and hue({"jpeg": view.picture}) == colour

        eventually(lambda: console_sees(BLUE))
        operator.send(orders.Watch(session=None))
        agent.value("document.body.style.background = 'red'")
        sees(quick, RED)
        operator.send(orders.Watch(session=agent.session))
    agent.value("document.body.style.background = 'lime'")
    eventually(lambda: console_sees(GREEN))


def test_a_hidden_viewer_gets_no_pictures(agent, operator, show):
    show(painted("red"))
    link = link_of(operator, agent.session)
    with viewing(link) as hidden, viewing(link) as other:
        hidden.tell("look", looking=False)
        hidden.attempt("return-helm")  # its answer shows that the hub has read both
        for colour, name in ((BLUE, "blue"), (GREEN, "lime")):
            agent.value(f"document.body.style.background = '{name}'")
            sees(other, colour)
        hidden.tell("look", looking=True)
        sees(hidden, GREEN)
    assert BLUE not in map(hue, hidden.frames)


def test_a_link_has_a_limit_of_viewers_and_ends_with_its_browser(agent, operator, show):
    show("Hello")
    link = link_of(operator, agent.session)
    assert link_of(operator, agent.session) == link
    with ExitStack() as stack:
        viewers = [stack.enter_context(viewing(link)) for _ in range(MAX_VIEWERS)]
        with connect(socket_url(link), proxy=None) as late:
            assert eventually(lambda: late.close_code) == CROWDED
        agent("close")
        assert {eventually(lambda v=each: v.socket.close_code) for each in viewers} == {ENDED}
    show("Again")
    assert link_of(operator, agent.session) != link
    assert httpx.get(link, trust_env=False).status_code == 404
