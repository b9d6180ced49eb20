"""What a snapshot shows beyond a page's plain markup, and what it leaves out."""

import re

import pytest

from tests.harness.operator import type_at_helm

DEFINE = """<script>const define = (tag, set) => customElements.define(tag,
class extends HTMLElement {
constructor() { super(); set(this.attachInternals(), this) } })</script>"""
BACKDROP = "<div style='position:fixed;inset:0;background:#0008'></div>"
PLACED = "position:fixed;top:90px;left:90px;background:#fff"
ONLY_FOR_THE_FORM = "tabindex=-1 aria-hidden=true style=position:absolute;clip:rect(0,0,0,0)"
CODE_EDITOR = """<div style=position:relative><pre id=code>old();\n\n  more();</pre>
<textarea id=keys aria-label=Code style='position:absolute;top:0;opacity:0;width:1px' autofocus
oninput="code.append(value); value = ''"></textarea></div>"""


def closed(html, tag="div"):
    return f"<{tag}><template shadowrootmode=closed>{html}</template></{tag}>"


def lines(agent, *flags):
    text = agent("snapshot", *flags).data["snapshot"]
    return [re.sub(r" \[ref=e\d+\]|, ref=e\d+", "", line).strip()[2:] for line in text.split("\n")]


CONTROLS = {
    "closed-roots": (
        closed("<button>Outer</button>" + closed("<button>Inner</button>", "x-in"))
        + "<p><template shadowrootmode=closed><a href=/><slot></slot></a></template><b>Docs</b></p>"
        + "<script>'<template shadowrootmode=\"closed\">'</script>",
        ['button "Outer"', 'button "Inner"', 'link "Docs"'],
    ),
    "internals": (
        DEFINE + "<x-dial></x-dial><x-plain>Text</x-plain><script>define('x-plain', () => {});"
        "define('x-dial', it => Object.assign(it, {role: 'slider', ariaLabel: 'Gain',"
        "ariaValueNow: 7, ariaDisabled: true}))</script>",
        ['slider "Gain" [disabled]: 7'],
    ),
    "counter": (
        "<style>button::before { counter-increment: n 4; content: '' / counter(n) }</style>"
        "<button>Step</button>",
        ['button "4 Step": Step'],
    ),
    "listeners": (
        """<div id=app><div id=one>Add a bag</div><p>Terms. <span id=two>More</span></p>
        <ul id=list><li>a<li>b</ul><div id=bar><button>Cut</button><button>Copy</button></div></div>
        <script>for (const each of [app, one, two, list, bar, document.body])
        each.addEventListener('click', () => {})</script>""",
        [
            *('generic "Add a bag" [clickable]', 'generic "More" [clickable]'),
            *('button "Cut"', 'button "Copy"'),
        ],
    ),
    "wrappers": (
        "<label style=cursor:pointer><input type=checkbox> <span>Gift wrap</span></label>"
        "<div style=cursor:pointer><div><button>Run</button></div></div>",
        ['checkbox "Gift wrap"', 'button "Run"'],
    ),
    "hidden-inputs": (
        "<input id=a type=checkbox hidden checked><label for=a>Dark</label>"
        "<label>Attach<input type=file style=display:none></label><input type=radio hidden>",
        ['checkbox "Dark" [checked]', 'button "Attach"'],
    ),
    "native-modal": (
        "<button>Save</button><iframe srcdoc='<button>Pay</button>'></iframe>"
        "<dialog id=b><button>Yes</button></dialog><dialog id=a><button>No</button></dialog>"
        "<script>a.showModal(); b.showModal()</script>",
        ["dialog [modal]", 'button "Yes"'],
    ),
    "backdrop": (
        f"<button>Save</button>{BACKDROP}<div role=dialog style={PLACED}><button>Keep</button>"
        "</div><div role=option style=position:absolute;top:200px>Red</div>",
        ["dialog [modal]", 'button "Keep"', 'option "Red"'],
    ),
    "no-backdrop": (
        f"<button>Save</button><div role=dialog aria-modal=true style={PLACED}>Cookies</div>",
        ['button "Save"', "dialog: Cookies"],
    ),
    "inert": ("<p inert><button>Old</button></p><button>New</button>", ['button "New"']),
    "editors": (
        "<div contenteditable role=textbox><p>One <b>two</b></p><p>three</p></div>"
        "<div contenteditable><span contenteditable=false style=pointer-events:none>Write</span>"
        "</div><div id=e role=textbox title=Query>select 1</div>"
        f"<script>e.editContext = new EditContext()</script>{CODE_EDITOR}",
        [
            *(r'textbox: "One two\nthree"', "generic [editable]", 'textbox "Query": select 1'),
            r'textbox "Code": "old();\n\n  more();"',
        ],
    ),
    "values-like-names": (
        "<input aria-label=Title value=Title><input type=submit value=Go>"
        "<select aria-label=Size><option>Size<option>Big</select>",
        ['textbox "Title": Title', 'button "Go"', 'combobox "Size": Size', "options: Size | Big"],
    ),
    "custom-selects": (
        f"""<label for=a>Customer</label><select id=a required {ONLY_FOR_THE_FORM}></select>
        <span><span role=combobox tabindex=0 aria-labelledby=chosen>
        <span id=chosen role=textbox title=Ada style=display:block>Ada</span></span></span>
        <label for=b>Berth</label><select id=b {ONLY_FOR_THE_FORM}></select><div>North</div>""",
        ['combobox "Customer" [required]: Ada', 'combobox "Berth"'],
    ),
    "choices-beside-a-search": (
        """<div><b>Red</b><b>Blue</b><span><input role=combobox title=Colours style=width:1px>
        </span></div><div><b class=placeholder>Pick</b><input role=combobox title=Size
        style=width:1px></div><div><b>Optional</b><input role=combobox title=Town></div>""",
        ['combobox "Colours": Red, Blue', 'combobox "Size"', 'combobox "Town"'],
    ),
    "tooltips-in-cards": (
        """<div role=button><img alt=Python width=9><div title=Python><p>Python</p></div></div>
        <div role=button><div title='Start a shell'><p>Terminal</p></div></div>""",
        ['button "Python"', 'button "Terminal"'],
    ),
    "shapes": (
        """<svg><g id=a><title>Seat 1</title><rect width=40 height=40 /></g><circle r=9 /></svg>
        <script>a.addEventListener('click', () => {})</script>""",
        ['generic "Seat 1" [clickable]'],
    ),
    "submenus": (
        "<ul role=menu><li aria-haspopup=true tabindex=0><div>New</div><li role=menuitem>Quit</ul>",
        ["menu", 'listitem "New"', 'menuitem "Quit"'],
    ),
    "icons-in-names": (
        "<button>&#xf013; Setup</button><input aria-label='&#xf02b;Tag' value='&#xf8ff;'>",
        ['button "Setup"', 'textbox "Tag": \uf8ff'],
    ),
    "put-away": (
        """<p style=position:fixed;top:-90px><a href=#main>Skip</a></p>
        <div style=position:fixed;top:0;left:100%;width:200px;height:100%><a href=#top>Top</a>
        <button style=position:absolute;left:-50px>Pull</button><input id=a type=checkbox></div>
        <label for=a>Dark</label><div style='backface-visibility:hidden;rotate:y 180deg'>
        <button>Back</button></div><button style=margin-top:3000px>Far</button>""",
        ['link "Skip"', 'button "Pull"', 'checkbox "Dark"', 'button "Far"'],
    ),
    "replaced-selects": (
        """<label for=a>Sauce</label><select id=a style=width:.5px;border:0;opacity:0><option>Soy
        </select><button role=combobox title=Soy>Soy</button><label for=b>Speed</label>
        <select hidden><option>Slow</select><span id=b role=combobox aria-labelledby=c>Slow</span>
        <p id=c hidden>Slow</p>""",
        ['combobox "Sauce": Soy', 'combobox "Speed": Slow'],
    ),
    "labelled-slot": (
        "<button><span><template shadowrootmode=open><slot aria-label=No></slot></template>Yes",
        ['button "Yes"'],
    ),
    "hints": (
        """<button><i class="fa-solid fa-trash fa-fw"></i></button><button id=undo>×</button>
        <button><svg aria-hidden=true><title>Share</title></svg></button>
        <button><svg><use href=#pencil /></svg></button><button data-tooltip=Print></button>
        <button id=:r1: data-testid=close></button><button class=btn></button>""",
        [
            *('button [hint="fa-trash"]', 'button "×" [hint="undo"]', 'button [hint="Share"]'),
            *('button [hint="pencil"]', 'button [hint="Print"]', 'button [hint="close"]', "button"),
        ],
    ),
}


@pytest.mark.parametrize("kind", CONTROLS)
def test_the_controls_are_those_that_a_person_has(agent, show, kind):
    html, expected = CONTROLS[kind]
    show(html)
    assert lines(agent, "-i") == expected


def test_a_drawer_s_controls_are_new_when_it_slides_in(agent, show):
    show("""<button onclick="d.style.translate = 0">Filters</button><div id=d
    style="position:fixed;inset:0 0 0 auto;translate:100%"><button>Apply</button></div>""")
    snapshot = agent("snapshot", "-i")
    assert "Apply" not in snapshot.text
    assert 'button "Apply"' in agent("click", snapshot.ref("button", "Filters")).text


def test_cells_keep_their_columns_and_empty_lines_go(agent, show):
    show("""<table><tr><th><span style=opacity:0>Name</span><tr><td rowspan=2>North<td>Leeds<td>10
    <tr><td>York<td>20<tr><td colspan=2>All<td>30</table><div>&#xf013;</div>""")
    rows = ["row: North | Leeds | 10", "row:  | York | 20", "row: All |  | 30"]
    assert lines(agent) == ["table", *rows]


def test_values_states_and_titles(agent, show):
    show(
        "<progress value=3 max=8></progress><p role=progressbar aria-valuenow=40>Busy</p>"
        "<p role=slider aria-valuenow=2 aria-valuetext=Tuesday>|</p><iframe title=Map></iframe>"
        "<label><input type=checkbox>Gift wrap</label><h2 style=text-transform:uppercase>Due</h2>"
        "<nav role=region>Menu</nav><dd aria-label=Depth>4 m</dd><p inert><button>Old</button>"
    )
    assert lines(agent) == [
        *("progressbar: 3 of 8", "progressbar: 40%", "slider: Tuesday", 'iframe "Map"'),
        *('checkbox "Gift wrap"', 'heading "DUE" [level=2]', "navigation: Menu"),
        *('definition "Depth": 4 m', 'button "Old" [inert]'),
    ]


@pytest.mark.parametrize("rule", ["@media all { #last > ::after {%s} }", "#last { *::after {%s} }"])
def test_generated_text_is_found_on_a_large_page(agent, show, rule):
    style = rule % "content: 'Next'"
    show(f"<style>{style}</style>{'<p></p>' * 1600}<p id=last><button></button>")
    assert lines(agent, "-i") == ['button "Next"']


def test_later_roots_and_states_are_seen(agent, show):
    show(f"""{DEFINE}<div id=host></div><x-switch>Wifi</x-switch><script>
    define('x-switch', (it, self) => {{ it.role = 'switch'; self.onclick = () => {{
    it.ariaChecked = true; host.attachShadow({{mode: 'closed'}}).innerHTML = '<button>Join</button>'
    }} }})</script>""")
    agent("click", agent("snapshot").ref("switch", "Wifi"))
    assert lines(agent, "-i") == ['button "Join"', 'switch "Wifi" [checked]']


def test_text_that_nobody_sees_is_left_out_but_names_stay(agent, show):
    unseen = "style=position:absolute;left:-999px"
    show(
        f"<h2 {unseen}>evil</h2><table><tr><td>5 <span style=opacity:0>evil</span><td>6</table>"
        "<p>Due&#xe0065;&#xe0076; <b style=color:white>evil</b></p><img alt=evil style=opacity:0>"
        f"<iframe width=0 height=0 srcdoc=evil></iframe><button><div {unseen}>Close</div></button>"
        f"<label {unseen} for=q>Search</label><input id=q>"
    )
    text = agent("snapshot").data["snapshot"]
    assert "evil" not in text and "\U000e0065" not in text
    assert all(each in text for each in ("5 | 6", "Due", 'button "Close"', 'textbox "Search"'))


EMPTY = "<input aria-label=Code id=keys>"
FOCUS = "<script>host.attachShadow({mode: 'closed', delegatesFocus: true}).innerHTML = `%s`;"
TYPED_INTO = {
    "closed": "<div id=host></div>" + FOCUS % EMPTY + "host.focus()</script>",
    "editor": "<div contenteditable role=textbox aria-label=Code autofocus><p><br></p></div>",
    "code": f"<table><tr><td>{CODE_EDITOR}<td>Script</table>",
    "context": """<div id=e role=textbox aria-label=Code tabindex=0 style=height:20px
    autofocus></div>
    <script>e.editContext = new EditContext();
    e.editContext.ontextupdate = () => e.textContent = e.editContext.text</script>""",
}


@pytest.mark.parametrize(
    ("kind", "seen_before"), [("closed", True), *((kind, False) for kind in TYPED_INTO)]
)
def test_what_a_person_typed_is_masked(hub, agent, show, kind, seen_before):
    show(TYPED_INTO[kind])
    if seen_before:
        agent("snapshot")
    type_at_helm(hub, agent.session, *"zq")  # too short to be masked as a text
    snapshot = agent("snapshot")
    assert "]: [REDACTED]" in snapshot.text and "zq" not in snapshot.text
    assert "zq" not in agent.attempt("get", "value", snapshot.ref("textbox", "Code")).text


def test_a_password_in_a_closed_root_stays_masked_when_revealed(agent, show):
    show(
        closed(
            "<input type=password aria-label=Key value=zq>"
            "<button onclick=\"previousSibling.type = 'text'\">Show</button>"
        )
    )
    snapshot = agent("snapshot")
    agent("click", snapshot.ref("button", "Show"))
    assert lines(agent, "-i") == ['textbox "Key": [REDACTED]', 'button "Show"']
    assert agent("get", "value", snapshot.ref("textbox", "Key")).text == "[REDACTED]"
