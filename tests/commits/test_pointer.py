"""The gate sees the control that a click really presses, and the option that is chosen."""

import pytest

PANEL = """<form method=post action=/w style="position:relative;height:90px"><input name=to>
<button style="position:absolute;left:200px;top:40px;width:60px;height:30px">Pay</button></form>"""
SEND = "post('/w', {who: 'Ada'})"
CHOICES = {
    "option": f"""<input id=c role=combobox aria-controls=l onclick="l.hidden = false">
        <ul id=l role=listbox hidden><li role=option
          onclick="l.hidden = true; {SEND}.then(() => c.value = 'Ada')">Ada</ul>""",
    "datalist": f"""<input id=c list=l onchange="{SEND}" oninput="blur()">
        <datalist id=l><option>Ada</datalist>""",
    "cross of a tag": f"""<style>i {{ cursor: pointer }}</style><div style="border:1px solid">
        <span><b>Ada</b><i>&times;</i></span>
        <span><b>Bo</b><i onclick="parentNode.remove(); {SEND}"
        >&times;</i></span><input id=c role=combobox style="border:0"></div>""",
}


def test_a_position_is_judged_by_the_control_under_it(app):
    app.show(PANEL + "<script>onmousedown = e => document.title = e.target.localName</script>")
    app.agent("click", "form", "--position", "10,80")
    clicking = app.agent.begin("click", "form", "--position", "210,50")
    assert app.deny().commit.control == 'button "Pay"'
    clicking.result().failed("policy-blocked")
    assert app.agent("get", "title").text == "form"
    clicking = app.agent.begin("click", "form", "--position", "210,50")
    app.answer()
    clicking.result().ok()
    assert len(app.hits("/w")) == 1 and app.prompts == 2


def test_the_right_button_sends_no_form_but_its_request_is_held(app):
    app.show(PANEL + "<p oncontextmenu=\"post('/w')\">Row</p>")
    app.agent("click", "button", "--button", "right")
    assert not app.prompts
    clicking = app.agent.begin("click", "p", "--button", "right")
    app.deny()
    clicking.result().failed("policy-blocked")
    assert not app.hits("/w")


@pytest.mark.parametrize("case", CHOICES)
def test_a_choice_is_not_taken_for_a_search(app, case):
    app.show(CHOICES[case])
    selecting = app.agent.begin("select", "#c", "Ada")
    app.asked()
    assert not app.hits("/w")
    app.answer()
    selecting.result().ok()
    assert len(app.hits("/w")) == 1
