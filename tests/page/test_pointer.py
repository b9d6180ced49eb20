"""The flags of `click`, its three outcomes, and what `select` leaves behind."""

import pytest

LOG = """<script>log = []; for (const type of ["click", "auxclick", "contextmenu", "dblclick"])
  addEventListener(type, e =>
    log.push([type, e.button, e.shiftKey, e.altKey, e.offsetX, e.offsetY]))
</script>"""
SEARCHING = """<input id=c role=combobox aria-controls=l value=Oslo onclick="draw('')"
  oninput="emptied ||= !value; setTimeout(draw, 150, value)"
  onkeydown="if (event.key === 'Escape') l.hidden = true">
<ul id=l role=listbox hidden onclick="c.value = event.target.textContent; hidden = true"></ul>
<script>emptied = false; function draw(text) {
  const found = ["Oslo", "Bergen", "Bodø"].filter(each => each.includes(text)).slice(0, 2)
  l.innerHTML = found.map(each => `<li role=option>${each}`).join("")
  l.hidden = false }</script>"""


def test_buttons_modifiers_and_position(agent, show):
    show(f"<div style='width:100px;height:3000px'></div>{LOG}")
    agent("click", "div", "--modifiers", "shift,Alt", "--position", "5,2900")
    agent("click", "div", "--button", "middle", "--position", "7,9")
    assert agent.value("log.splice(0)") == [
        ["click", 0, True, True, 5, 2900],
        ["auxclick", 1, False, False, 7, 9],
    ]
    agent("dblclick", "div", "--modifiers", "Shift", "--position", "1,2")
    assert agent.value("log.splice(0).at(-1)") == ["dblclick", 0, True, False, 1, 2]
    assert "Right-clicked" in agent("find", "first", "div", "click", "--button", "right").text
    assert agent.value("log[0].slice(0, 3)") == ["contextmenu", 2, False]


def test_bad_flags_send_nothing(agent, show):
    show(f"<button style='width:50px;height:20px'>Go</button>{LOG}")
    for flags, says in [
        (("--position", "50,5"), "50x20"),
        (("--position", "5"), "two numbers"),
        (("--modifiers", "Hyper"), "Shift"),
        (("--new-tab", "--button", "right"), "--new-tab"),
    ]:
        agent.attempt("click", "button", *flags).failed("validation-error", says)
    agent.attempt("find", "text", "Go", "focus", "--button", "right").failed("validation-error")
    assert agent.value("log") == []


def test_a_modifier_is_let_go_after_a_dialog(agent, show):
    show(f"<button onclick='confirm(1)'>Ask</button><p>Text</p>{LOG}")
    agent("click", "button", "--modifiers", "Shift")
    agent("dialog", "dismiss")
    agent("click", "p")
    assert agent.value("log.map(each => each[2])") == [True, False]


@pytest.mark.parametrize(
    ("code", "fate"),
    [
        ("cover.hidden = false", "covered"),
        ("this.remove()", "removed"),
        ("disabled = true", "disabled"),
    ],
)
def test_a_control_that_acts_on_the_press_says_so(agent, show, code, fate):
    cover = "<p id=cover hidden style='position:fixed;inset:0;margin:0'></p>"
    show(f"<button onmousedown='{code}'>Go</button>{cover}")
    assert f"{fate} as soon as it was pressed" in agent("click", "button").text
    show(f"<button onmousedown='{code}'>Go</button>{cover}")
    agent.value("document.querySelector('button').addEventListener('click', () => {})")
    agent.attempt("click", "button").failed("upstream-error", fate)


def test_a_click_on_a_frame_says_that_it_was_not_checked(agent, show):
    show("<iframe srcdoc='<body style=height:99vh onclick=top.hit=1>'></iframe>")
    assert "not checked" in agent("click", "iframe").text
    assert agent.value("hit") == 1


def test_select_searches_and_a_miss_leaves_the_combobox_as_it_was(agent, show):
    show(SEARCHING)
    agent.attempt("select", "#c", "Paris").failed("upstream-error", '"Oslo", "Bergen"')
    assert agent.value("[c.value, l.hidden, emptied]") == ["Oslo", True, False]
    assert agent("select", "#c", "Bodø").data["selected"] == ["Bodø"]
    assert agent.value("[c.value, l.hidden]") == ["Bodø", True]
