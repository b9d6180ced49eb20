import gzip
import json
from pathlib import Path

from tests.harness.waiting import eventually

# The production builds of react and react-dom, joined.
REACT = Path(__file__).parent / "react" / "react-18.3.1.js.gz"
APP = """<div id=app></div><script src=/react.js></script><script>
const { createElement: h, useState, useRef, useEffect, memo, Component } = React;
const Row = memo(function Row({ label }) {
  const [count, setCount] = useState(0);
  const [typed] = useState("hush-field");
  useRef("kept"); useEffect(() => {}, [count]);
  return h("li", null, h("button", { onClick: () => setCount(count + 1) }, label),
    h("input", { type: "password", defaultValue: typed }));
});
class Basket extends Component {
  state = { open: true };
  render() { return h(Row, { key: "a", label: "Add", apiKey: "hush-prop", loop: window.loop }); }
}
window.loop = { get trap() { throw new Error() } }; loop.self = loop;
ReactDOM.createRoot(app).render(h(Basket));
</script>"""


def test_vitals_measure_what_happened_and_nothing_else(agent, site):
    agent("open")
    assert agent.attempt("vitals").category == "validation-error"
    slow = "for (const end = performance.now() + 150; performance.now() < end; );"
    url = site.page(
        f"<div id=ad></div><h1>News of the day</h1><button onclick='{slow}'>Go</button>"
    )
    agent("open", url)
    eventually(lambda: agent("vitals").data["lcp"])
    loaded = agent("vitals").data
    assert 0 < loaded["ttfb"] <= loaded["fcp"] <= loaded["lcp"]["startTime"]
    assert (loaded["lcp"]["element"], loaded["cls"]["score"], loaded["inp"]) == ("h1", 0, None)
    agent.value("ad.style.height = '300px'")
    eventually(lambda: agent("vitals").data["cls"]["score"])
    agent("click", "button")
    assert eventually(lambda: agent("vitals").data["inp"]) >= 144
    again = agent("vitals", site.page("No scripts", headers={"Content-Security-Policy": "sandbox"}))
    assert "INP not measured" in again.text


def test_a11y_covers_frames_offline_and_leaves_the_page_alone(agent, site):
    site.page("<button></button>", "/frame")
    url = site.page(
        f"""<html lang=en><title>Shop</title><script>var axe = "theirs"</script>
        <main><h1>Shop</h1><p id=fine>Fine</p><input type=password value=hush-one>
        <input type=password value=hush-two>
        <iframe title=Ad sandbox src={site.cross_site}/frame></iframe>
        <iframe title=Late loading=lazy src=/late style="margin-top:20000px"></iframe></main>""",
        headers={"Content-Security-Policy": "script-src 'unsafe-inline'"},
    )
    report = agent("a11y", url, "--tags", "wcag2a")
    found = {rule["id"]: rule for rule in report.data["violations"]}
    assert set(found) == {"button-name", "label"}
    assert found["button-name"]["nodes"][0]["target"] == ['iframe[title="Ad"]', "button"]
    assert found["button-name"]["nodes"][0]["html"] == "<button>"
    assert "hush" not in json.dumps(report)
    assert (len(site.hits), report.data["skippedFrames"]) == (2, 1)
    assert agent("a11y", "-s", "#fine").data["violations"] == []
    assert agent.attempt("a11y", "--tags", "wcag9").category == "validation-error"
    assert agent.value("axe") == "theirs"


def test_a_verb_that_opens_a_page_still_runs_after_an_approved_redirect(
    agent, site, other_site, rule, operator
):
    rule("navigate", other_site.origin, "ask")
    far = other_site.page("<h1>Far</h1>")
    call = agent.begin("vitals", site.redirect(far))
    operator.approve()
    data = call.result().ok().data
    assert (data["url"], data["cls"]["score"]) == (far, 0)


def test_react_components_are_listed_and_inspected(agent, site):
    agent("open", site.page("Plain"))
    assert agent.attempt("react", "tree").category == "upstream-error"
    script = {"Content-Type": "text/javascript"}
    site.page(gzip.decompress(REACT.read_bytes()), "/react.js", headers=script)
    agent("open", site.page(APP))
    agent("wait", "button")
    tree = agent("react", "tree").data["tree"]
    assert tree.split("\n")[1:] == [
        "0 1 - Root",
        "1 2 1 Basket",
        '2 3 2 Row key="a"',
        "3 4 3 li",
        "4 5 4 button",
        "4 6 4 input",
    ]
    agent("click", "button")
    row = agent("react", "inspect", 3)
    assert (row.data["props"]["label"], row.data["props"]["loop"]["trap"]) == ("Add", "(getter)")
    assert [(hook["kind"], hook["value"]) for hook in row.data["hooks"]] == [
        ("State", 1),
        ("State", "[REDACTED]"),
        ("Ref", "kept"),
        ("Effect", [1]),
    ]
    assert "hush" not in json.dumps(row)
    assert agent("react", "inspect", 2).data["state"] == {"open": True}
    assert agent("react", "tree").data["tree"] == tree
    agent("reload")
    agent("wait", "button")
    assert agent.attempt("react", "inspect", 3).category == "stale-ref"
