"""What an action's reply says of the page, so that no snapshot is needed before the next action."""

import time

import pytest

ROWS = "".join(f"<tr><td>Vessel {n}<td><button>Drop</button>" for n in range(900))
LARGE = f"<table>{ROWS}</table>"
sizes = pytest.mark.parametrize("rest", ["", LARGE], ids=["small", "large"])


def test_a_new_page_comes_with_its_title_and_its_controls(agent, site):
    done = site.page("<title>Thanks</title><p>Order 7 is placed.</p><a href=/>Home</a>")
    opened = agent("open", site.page(f"<input aria-label=Name><a href={done}>Next</a>"))
    agent("fill", opened.ref("textbox", "Name"), "Ada")
    clicked = agent("click", opened.ref("link", "Next"))
    assert "Title: Thanks" in clicked.text and "Order 7 is placed." in clicked.text
    assert clicked.ref("link", "Home") and "Order 7" in clicked.details["pageChanges"]


@sizes
def test_a_menu_is_reported_each_time_that_it_opens_and_nothing_else_is(agent, site, rest):
    page = """<button onclick="m.hidden=!m.hidden">File</button><p>Old news</p><div role=menu
    aria-label=Files id=m hidden><p role=menuitem onclick="m.hidden=true">Rename</p></div>"""
    file = agent("open", site.page(page + rest)).ref("button", "File")
    for _ in range(2):
        opened = agent("click", file)
        assert "Old news" not in opened.text and "Vessel" not in opened.text
        closed = agent("click", opened.ref("menuitem", "Rename"))
        assert 'menu "Files" [closed]' in closed.text


@sizes
def test_a_menu_that_only_a_style_shows_is_reported(agent, site, rest):
    page = """<style>li:not(:hover) a {display: none}</style>
    <ul><li><button>More</button><a href=#x>Archive</a></ul>"""
    more = agent("open", site.page(page + rest)).ref("button", "More")
    agent("click", agent("hover", more).ref("link", "Archive"))


def test_a_dialog_that_is_fetched_and_fades_in_is_waited_for(agent, site):
    form = site.page(lambda _: time.sleep(0.3) or "<button onclick=d.close()>Choose</button>")
    page = f"""<style>@keyframes in {{ from {{ opacity: 0 }} }}
    [open] {{ animation: in .3s }}</style>
    <button onclick="fetch('{form}').then(r => r.text())
    .then(t => (d.innerHTML = t, d.showModal()))"
    >Pick</button><a href=#x>Behind</a><dialog id=d aria-label=Images></dialog>"""
    opened = agent("open", site.page(page))
    closed = agent("click", agent("click", opened.ref("button", "Pick")).ref("button", "Choose"))
    assert "[closed]" in closed.text and "Behind" not in closed.text
    agent("click", opened.ref("link", "Behind"))


def test_the_browsers_own_refusal_of_a_form_is_reported(agent, show):
    show("<form><input aria-label=Email required><button>Go</button></form>")
    refused = agent("click", "button")
    assert "did not send the form: Please fill out this field" in refused.text
    assert "did not send" not in agent("fill", refused.ref("textbox", "Email"), "a").text


def test_a_failed_request_is_named_without_its_query(agent, show, site):
    site.page("No", "/api/list", status=503)
    show("""<button onclick="fetch('/api/list?key=tern'); fetch('/')">Show</button>""")
    site.page("Fine", "/")
    text = agent("click", "button").text
    assert text.count("Request failed") == 1 and "GET /api/list (HTTP 503)" in text
    assert "tern" not in text


def test_a_changed_cell_comes_with_its_row(agent, show):
    show("""<table><tr><td>Tern<td id=s>open<tr><td>Gull<td>open</table>
    <button onclick="s.textContent='paid'">Mark</button>""")
    text = agent("click", "button").text
    assert "Tern" in text and "paid" in text and "Gull" not in text


def test_a_fill_does_not_repeat_its_own_field(agent, site):
    name = agent("open", site.page("<input aria-label=Name>")).ref("textbox", "Name")
    assert agent("fill", name, "Ada").text == f"Filled {name}."


def test_a_choice_does_not_repeat_its_control_or_its_row(agent, site):
    opened = agent(
        "open",
        site.page("""<select aria-label=Port><option>Kiel<option>Dover</select>
        <div role=row aria-label=Tern>Tern <input type=checkbox aria-label=Paid></div>"""),
    )
    assert "Changes" not in agent("select", opened.ref("combobox", "Port"), "Dover").text
    assert "Changes" not in agent("check", opened.ref("checkbox", "Paid")).text


def test_a_filled_field_has_its_place_among_other_changes(agent, site):
    page = """<p id=a></p><input aria-label=Port oninput="a.innerText='Unsaved'; b.innerText='Far'">
    <p id=b></p><button>Go</button>"""
    text = agent("fill", agent("open", site.page(page)).ref("textbox", "Port"), "Kiel").text
    assert text.index("Unsaved") < text.index('textbox "Port"') < text.index("Far")
    assert "Go" not in text


def test_what_a_field_shows_after_enter_is_reported(agent, site):
    page = """<input aria-label=Sum onkeydown="if (event.key == 'Enter') value = 'Seven'">"""
    field = agent("open", site.page(page)).ref("textbox", "Sum")
    assert "Seven" in agent("type", field, "3+4\n").text


def test_a_paragraph_of_controls_is_not_repeated_for_one_change(agent, show):
    show("""<p><button>Cut</button><button>Paste</button><a href=#x id=a>Draft</a></p>
    <button id=go onclick="a.textContent='Final'">Rename</button>""")
    text = agent("click", "#go").text
    assert "Final" in text and "Paste" not in text


def test_a_new_part_keeps_its_nesting_and_its_repeated_words(agent, show):
    show("""<button onclick="n.hidden=false">Show</button><nav aria-label=Path id=n hidden>
    <button>A</button> then <button>B</button> then <button>C</button></nav>""")
    text = agent("click", "text=Show").text
    assert text.count("\n  - text: then") == 2 and '\n  - button "C"' in text


def test_a_report_is_brief_and_says_what_it_left_out(agent, site):
    text = agent("open", site.page(LARGE)).text
    assert len(text) < 9000 and "`snapshot`" in text


def test_a_password_stays_out_of_a_report(agent, show, secret):
    show("""<input id=p type=password><p id=o></p>
    <button onclick="p.type='text'; o.textContent='Shown'">Show</button>""")
    agent("fill", "#p", secret)
    shown = agent("click", "button")
    assert "Shown" in shown.text and secret not in str(shown)


def test_a_page_that_may_not_be_observed_is_not_reported(agent, policy, site):
    policy("open", {"effect": "observe", "origin": site.origin, "decision": "deny"})
    assert "Wages" not in str(agent("open", site.page("<p>Wages</p>")))


@sizes
def test_a_message_that_goes_again_at_once_is_quoted(agent, site, rest):
    page = """<script>function toast(text) {
      const box = document.body.appendChild(document.createElement('div'));
      box.textContent = text;
      setTimeout(() => box.remove(), 900);
    }</script><button onclick="toast('Not allowed')">Go</button>
    <button onclick="toast('Looking…')">Look</button>"""
    opened = agent("open", site.page(page + rest))
    assert "for a moment: Not allowed" in agent("click", opened.ref("button", "Go")).text
    assert "Looking" not in agent("click", opened.ref("button", "Look")).text


def test_only_changes_are_told_of_a_page_whose_end_was_not_shown(agent, site):
    rows = "".join(
        f"<tr><td>Vessel {n}<td id=s{n}>open<td><button id=b{n} onclick=\"s{n}.innerText='paid'\">X"
        for n in range(1500)
    )
    page = f"""<style>:not(.asks) > #d {{ display: none }}</style>
    <button onclick="document.body.className = 'asks'">Ask</button><table>{rows}</table>
    <div id=d role=dialog aria-label=Sure><button>Yes</button></div>"""
    opened = agent("open", site.page(page))
    paid = agent("click", "#b1400").text
    assert "Vessel 1400 " in paid and paid.count("Vessel") == 1
    asked = agent("click", opened.ref("button", "Ask"))
    assert asked.ref("button", "Yes") and "Vessel" not in asked.text


def test_a_dialog_at_the_end_of_a_huge_new_page_is_shown(agent, site):
    dialog = "<dialog id=d><button>Agree</button></dialog><script>d.showModal()</script>"
    assert agent("open", site.page(LARGE * 3 + dialog)).ref("button", "Agree")


@sizes
def test_what_was_removed_is_told(agent, site, rest):
    page = """<ul><li id=a>old.txt<li>new.txt</ul>
    <div role=dialog aria-label=Sure id=d><ul><li>For good</ul>
    <button onclick="a.remove(); d.remove()">Yes</button></div>"""
    text = agent("click", agent("open", site.page(page + rest)).ref("button", "Yes")).text
    assert 'dialog "Sure" [closed]' in text and "listitem [removed]: old.txt" in text
    assert "new.txt" not in text and "For good" not in text


def test_a_message_like_one_that_is_there_already_is_told(agent, site):
    page = """<div id=d>Required<hr><button onclick="d.append('Required')">Go</button></div>"""
    assert "Required" in agent("click", agent("open", site.page(page)).ref("button", "Go")).text


def test_a_failed_action_says_what_changed_too(agent, site):
    site.page("No", "/api/prefs", status=500)
    page = """<input type=checkbox aria-label=Mail onchange="fetch('/api/prefs').then(() =>
    setTimeout(() => { this.checked = false; a.textContent = 'Could not save' }, 300))">
    <p role=alert id=a></p>"""
    mail = agent("open", site.page(page)).ref("checkbox", "Mail")
    failed = agent.attempt("check", mail).failed("upstream-error", "did not leave it checked")
    assert "/api/prefs (HTTP 500)" in failed.text and "Could not save" in failed.text


@pytest.mark.parametrize("tag", ["li", "div"])
def test_a_record_whose_words_changed_comes_with_its_new_refs(agent, site, tag):
    more = "<button onclick='this.nextSibling.textContent++'>More</button><p>1</p>"
    page = f"<div><{tag}>Tea {more}</{tag}><{tag}>Coffee {more}</{tag}></div>"
    once = agent("click", agent("open", site.page(page)).ref("button", "More"))
    twice = agent("click", once.ref("button", "More"))
    assert "Tea" in twice.text and ": 3" in twice.text and "Coffee" not in twice.text


def test_a_tooltip_that_comes_after_a_delay_is_reported(agent, show):
    show("""<button onmouseenter="setTimeout(() => (t.hidden = false), 600)">Total</button>
    <p id=t role=tooltip hidden>Includes tax</p>""")
    assert "Includes tax" in agent("hover", agent("snapshot").ref("button", "Total")).text
