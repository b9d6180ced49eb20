"""Pages that never stop, or give too much."""

from pathlib import Path

from pilothouse.pipeline.evaluate import LONGEST_RESULT
from pilothouse.protocol import orders
from tests.faults.testbed import BOUND
from tests.harness.hub import Result
from tests.harness.operator import operating
from tests.harness.processes import assert_ended
from tests.harness.waiting import eventually


def texts(agent):
    return [each["text"] for each in agent("console").data["messages"]]


def test_an_endless_loop(testbed, site):
    testbed.assert_bystander_carries_on()
    agent, hook, before = testbed.agent, site.page(""), testbed.processes()
    spin = f"const r = new XMLHttpRequest; r.open('GET', '{hook}', false); r.send(); for (;;);"
    testbed.show("<button>Save</button>")
    started = testbed.processes() - before
    agent.value(f"setTimeout(() => {{ {spin} }}, 200)")
    eventually(lambda: site.hits_on(hook))
    testbed.assert_bystander_carries_on()
    for args in (["snapshot"], ["eval", "1"], ["screenshot"], ["click", "button"]):
        agent.attempt(*args, timeoutMs=200).failed("timeout")

    def stuck():  # on a busy machine, the time may be up before the page is asked
        reply = agent.attempt("get", "text", "button", timeoutMs=300).failed("timeout")
        return "go on in a new one" in reply.text and reply

    agent.call(eventually(stuck).action("leave-stuck-tab")).ok()
    assert agent("open", site.page("<title>Free</title>")).data["title"] == "Free"
    agent("close")
    assert started
    assert_ended(started)


def test_50000_nodes(testbed):
    row = "<li><a href=#{0}>Vessel {0}</a>" + "<span>~</span>" * 48
    testbed.show(f"<ul>{''.join(map(row.format, range(1000)))}</ul>")
    assert testbed.agent.value("document.querySelectorAll('ul *').length") == 50_000
    call = testbed.agent.begin("snapshot", timeoutMs=BOUND * 1000)
    testbed.assert_bystander_carries_on()
    snapshot = call.result(2 * BOUND).ok()
    assert len(snapshot.text) < 20_000
    whole = Result(text=Path(snapshot.details["fullOutputPath"]).read_text())
    testbed.agent("click", whole.ref("link", "Vessel 999"), timeoutMs=BOUND * 1000)
    assert testbed.agent("get", "url").text.endswith("#999")


def test_a_20_mb_result(testbed):
    testbed.show("")
    hub = testbed.hub_process
    before = set(hub.children())
    call = testbed.agent.begin("eval", "'all is well. '.repeat(1_540_000) + 'api_key=k-81723'")
    helpers = eventually(lambda: set(hub.children()) - before)  # that search it for secrets
    testbed.assert_bystander_carries_on()
    reply = call.result(BOUND).ok()
    assert len(reply.text) < 20_300
    whole = Path(reply.details["fullOutputPath"]).read_text()
    assert len(whole) > 20_000_000 and whole.endswith("api_key=[REDACTED]")
    assert reply.data["result"] == whole
    testbed.agent.attempt("eval", f"'x'.repeat({LONGEST_RESULT})").failed(
        "script-error", "in parts"
    )
    assert_ended(helpers)


def test_a_flood_of_console_messages(testbed):
    """The latest are kept, and the gap is owned up to."""
    testbed.show("")
    flood = "setInterval(() => { for (let i = 0; i < 50; i++) console.log('n', ++n) })"
    testbed.agent.value(f"n = 0; flood = {flood}")
    eventually(lambda: "too fast" in str(testbed.agent("console").data["gaps"]))
    testbed.assert_bystander_carries_on()
    eventually(lambda: testbed.agent.value("n") > 10_000)
    last = testbed.agent.value("clearInterval(flood), console.error('last'), n")
    kept = texts(testbed.agent)
    assert kept[-2:] == [f"n {last}", "last"] and len(kept) == len(set(kept)) <= 1000
    assert testbed.agent.attempt("diagnose").data["failedChecks"] == ["console error: last"]


def test_a_flood_lets_in_nothing_from_a_take_over(testbed, site):
    """Not even what is still on its way when the helm is given back."""
    hook, agent = site.page(""), testbed.agent
    testbed.show(f"""<script>
        const flood = (text, count) => {{ while (count--) console.log(text) }};
        onkeydown = ({{ key }}) => {{
          flood("stroke " + key, 3000); fetch("{hook}?stroke=" + key); throw Error("stroke " + key);
        }};
    </script>""")
    with operating(testbed.hub.home) as operator:
        for turn in (1, 2):  # a flood begins under the helm, and then one is already on
            operator.send(orders.TakeHelm(session=agent.session))
            operator.press(agent.session, "z")
            eventually(lambda: len(site.hits_on(hook)) == turn)  # noqa: B023
            operator.send(orders.ReturnHelm(session=agent.session))
            agent.value(f"console.log('after {turn}')")
            assert texts(agent)[-1] == f"after {turn}"
    assert texts(agent) == ["after 1", "after 2"]
    agent.value("fetch('/after').then(() => reportError(Error('after')))")
    for log in (agent("errors").text, agent("network", "requests").text):
        assert "after" in log and "stroke" not in log
