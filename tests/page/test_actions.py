import pytest

FORM = """
<label>Name <input id=name placeholder="Your name" title="As on passport" data-testid=who></label>
<label><input type=checkbox id=agree> Agree</label>
<label>Size <select id=size><option value=s>Small<option value=l>Large</select></label>
<select id=many multiple><option>A<option>B<option>C</select>
<img alt="Company logo" width=20 height=20 onclick="out.value = 'logo'">
<button onclick="out.value = 'save'">Save</button>
<button onclick="out.value = 'save as'">Save as</button>
<button hidden>Save</button>
<output id=out></output>
"""


def test_a_click_says_whether_anything_changed(agent, show):
    show("<p id=idle>Idle<p id=late onclick='setTimeout(() => this.append(1), 300)'>Late")
    idle = agent("click", "#idle")
    assert "nothing observable changed" in idle.text
    assert idle.details["pageChangeSummary"]["observed"] is False
    assert agent("click", "#late").details["pageChangeSummary"]["observed"] is True


def test_a_click_that_navigates_waits_for_the_page(agent, show, site):
    there = site.page("<title>There</title>")
    show(f"<a href={there}>Go</a>")
    change = agent("click", "text=Go").details["pageChangeSummary"]
    assert (change["changeType"], change["url"], change["title"]) == ("navigation", there, "There")


def test_several_matches_are_refused_with_the_candidates(agent, show):
    show("<ul><li>Ada <button>Delete</button><li>Bo <button>Delete</button></ul>")
    result = agent.attempt("click", "button").failed("validation-error", "2 elements")
    assert ["Ada" in each for each in result.details["candidates"]] == [True, False]


@pytest.mark.parametrize(
    ("target", "category"),
    [
        ("#absent", "selector-not-found"),
        ("button[", "selector-unsupported"),
        ("role=button", "selector-unsupported"),
        ("@e99", "stale-ref"),
    ],
)
def test_bad_targets(agent, show, target, category):
    show("<button>Save</button>")
    result = agent.attempt_blocked("click", target).failed(category)
    assert "Save" in agent.call(result.action("refresh-interactive-refs")).ok().text


def test_the_default_wait_for_an_element_ends_with_its_cause(agent, show):
    show("<button disabled>Save</button>")
    agent.attempt("click", "button").failed("upstream-error", "disabled")


def test_dblclick_hover_and_focus(agent, show):
    show("<p ondblclick='this.append(2)' onmouseenter='this.append(1)'>0</p><h1>x</h1><input>")
    agent("hover", "p")
    agent("dblclick", "xpath=//p")
    assert agent("get", "text", "p").text == "012"
    agent("focus", "input")
    assert agent.value("document.activeElement.localName") == "input"
    agent.attempt("focus", "h1").failed("upstream-error", "focus")


def test_fill_type_check_and_select(agent, show):
    show(FORM)
    agent("fill", "#name", "Ada")
    agent("type", "#name", " Löve", "日本")
    assert agent("get", "value", "#name").text == "Ada Löve 日本"
    agent("fill", "#name", "")
    agent("check", "#agree")
    assert "already" in agent("check", "#agree").text
    assert agent("is", "checked", "#agree").data["checked"] is True
    agent("uncheck", "#agree")
    assert agent("select", "#size", "Large").data["selected"] == ["l"]
    agent("select", "#many", "A", "C")
    state = "[document.all.name.value, agree.checked, [...many.selectedOptions].map(o => o.value)]"
    assert agent.value(state) == ["", False, ["A", "C"]]


@pytest.mark.parametrize(
    ("attribute", "cause"),
    [("readonly", "read-only"), ("disabled", "disabled"), ("hidden", "not visible")],
)
@pytest.mark.parametrize("verb", ["fill", "type"])
def test_a_field_that_takes_no_text_says_why(agent, show, verb, attribute, cause):
    show(f"<input {attribute}>")
    agent.attempt_blocked(verb, "input", "x").failed("upstream-error", cause)


def test_text_after_two_dashes_is_literal(agent, show):
    show("<input>")
    agent.attempt("fill", "input", "--json-ish").failed("validation-error", "unknown flag")
    agent("fill", "input", "--", "--json")
    assert agent("get", "value", "input").text == "--json"


def test_find(agent, show):
    show(FORM)

    def clicked(*words):
        agent("find", *words)
        return agent("get", "text", "#out").text

    assert clicked("role", "button", "click", "--name", "Save") == "save"
    assert clicked("text", "save AS") == "save as"
    assert clicked("alt", "logo", "click") == "logo"
    assert clicked("first", "button") == "save"
    assert clicked("nth", "1", "button") == "save as"
    for how, subject in [
        ("label", "Name"),
        ("placeholder", "Your"),
        ("title", "passport"),
        ("testid", "who"),
    ]:
        agent("find", how, subject, "fill", "by", how)
        assert agent("get", "value", "#name").text == f"by {how}"
    agent("find", "label", "Agree", "check")
    assert agent.value("agree.checked")
    assert agent("find", "last", "#many option", "text").text == "C"
    agent.attempt("find", "role", "button", "--name", "Sav").failed(
        "validation-error", "2 elements"
    )
    missing = agent.attempt_blocked("find", "text", "Save As", "--exact")
    missing.failed("selector-not-found", "Save As")
    agent.attempt("find", "label", "Name", "fill").failed("validation-error", "needs a text")


def test_keys(agent, show):
    show("<input id=a><input id=b><script>onkeydown = e => { shift = e.shiftKey }</script>")
    agent.attempt("keyboard", "type", "lost").failed("upstream-error", "went nowhere")
    assert "Nothing observable" in agent("press", "Escape").text
    agent("focus", "#a")
    agent("keyboard", "type", "one")
    agent("keyboard", "inserttext", " two")
    agent("press", "Backspace")
    assert agent("press", "tab").details["pageChangeSummary"]["observed"]
    agent("keydown", "Shift")
    agent("press", "KeyX")
    agent("keyup", "Shift")
    agent("press", "y")
    assert agent.value("[a.value, b.value, shift]") == ["one tw", "Xy", False]
    agent.attempt("press", "Banana").failed("validation-error", "Unknown key")
    agent.attempt("press", "a", "b").failed("validation-error", "too many")


def test_keyboard_type_checks_the_field_in_a_frame(agent, show, site):
    inner = site.page("<input aria-label=Code maxlength=3>").replace(site.origin, site.cross_site)
    show(f"<iframe src={inner}></iframe><button onclick='document.title = 1'>Go</button>")
    agent("click", agent("snapshot", "-i").ref("textbox", "Code"))
    agent("keyboard", "type", "12")
    agent.attempt("keyboard", "type", "345").failed("upstream-error", "'123'")
    agent("focus", "button")
    agent.attempt("keyboard", "type", "a b").failed("upstream-error", "takes no text")
    assert agent("get", "title").text == "Test"


def test_mouse(agent, show):
    show("""<div style="height:3000px"></div><script>log = []
    for (const type of ["mousemove", "mousedown", "mouseup"])
      addEventListener(type, e => log.push([type, e.clientX, e.button]))</script>""")
    agent("mouse", "move", 100, 50)
    agent("mouse", "down", "middle")
    agent("mouse", "move", 200, 50, "--steps", 2, "--duration", 100)
    agent("mouse", "up", "middle")
    presses = agent.value("log.filter(each => each[0] != 'mousemove')")
    assert presses == [["mousedown", 100, 1], ["mouseup", 200, 1]]
    assert agent.value("log.some(each => each[1] == 150)")
    assert "scrollNoop" in agent.attempt("mouse", "wheel", -200).failed("upstream-error").details
    agent("mouse", "wheel", 200)
    assert agent.value("scrollY") > 0


def test_drag(agent, show):
    show("""<body style="user-select:none"><p id=a draggable=true>A</p><p id=still>Still</p>
    <p id=b ondragover="return false" ondrop="this.append(a)">B</p>
    <p id=knob onpointerdown="window.onpointermove = e => this.title = e.y">Knob</p>""")
    agent("drag", "#a", "#b")
    assert agent.value("a.parentNode.id") == "b"
    agent.attempt("drag", "#still", "#knob").failed("upstream-error", "Nothing changed")
    agent("drag", "#knob", "#still")


def test_scroll(agent, show):
    show("""<div id=pane style="height:99px;overflow:auto"><p style="height:999px"></div>
    <div style="height:4000px"></div><p id=end>End</p>""")
    assert agent("scroll", "down").data["y"] == 300
    assert agent("scroll", "#pane", "down", 50).data["y"] == 50
    agent("scroll", "to", "top")
    assert "scrollNoop" in agent.attempt("scroll", "up", 10).failed("upstream-error").details
    agent("scrollintoview", "#end")
    assert agent.value("[scrollY > 3000, pane.scrollTop]") == [True, 50]


def test_clipboard(agent, show):
    show("<input id=a value=copied><input id=b>")
    assert "hunter2" not in str(agent("clipboard", "write", "hunter2"))
    assert agent("clipboard", "read").data["text"] == "hunter2"
    agent.attempt("clipboard", "paste").failed("upstream-error", "Nothing changed")
    agent.attempt("clipboard", "copy").failed("upstream-error", "no text is selected")
    agent.value("a.select()")
    agent("focus", "#a")
    agent("clipboard", "copy")
    agent("focus", "#b")
    agent("clipboard", "paste")
    assert agent("get", "value", "#b").text == "copied"
    assert agent("tab", "list").text.count("\n") == 0


def test_a_stuck_page_offers_a_way_out(new_hub, site):
    agent = new_hub.agent("ada", "stuck")  # a browser of its own, since the loop never ends
    agent("open", site.page("<button onclick='for (;;);'>Hang</button>"))
    agent.attempt("click", "button", timeoutMs=1500).failed("timeout").action("leave-stuck-tab")
    stuck = agent.attempt("snapshot", timeoutMs=500).failed("timeout")
    agent.call(stuck.action("leave-stuck-tab")).ok()
    assert agent("open", site.page("<title>Free</title>")).data["title"] == "Free"


def test_a_drag_that_draws_a_wire(agent, show):
    show("""<svg><rect id=a width=9 height=9 /><rect id=z x=200 y=99 width=9 height=9 onpointerup="
    insertAdjacentHTML('afterend', '<line x1=5 y1=5 x2=204 y2=103 stroke=red />')" /></svg>""")
    assert "A line now joins the two" in agent("drag", "#a", "#z", "--hold", 0).text
