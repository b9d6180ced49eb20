"""A target is the same whether or not the page shows that it, or its row, can be clicked."""

import pytest

T = "data-is=target"
ROW = "<tr MARK><td>{}<td>Oslo<td><button {}>Edit</button>"
# MARK stands where the page later gains a listener.
PAGES = {
    "its row": f"<table>{ROW.format('Ada', '')}{ROW.format('Grace', T)}</table>",
    "a run of text": f"<p>Terms apply. <span id=more MARK {T}>Show details</span>",
    "a card": f"<div id=oslo MARK {T}><h3>Oslo</h3><p>Two nights</p></div>"
    "<div MARK><h3>Rome</h3><p>One night</p></div><button>Help</button>",
    "a row": f"<table><tr MARK><td>Ada<td>Oslo<tr id=mine MARK {T}><td>Grace<td>Rome</table>",
}


@pytest.mark.parametrize("kind", PAGES)
def test_a_new_listener_does_not_make_another_control(flow, kind):
    flow.learn("<h2>Trips</h2>" + PAGES[kind].replace("MARK", ""), "click", f"[{T}]")
    flow.finds("<h2>Trips:</h2>" + PAGES[kind].replace("MARK", "onclick=void(0)"))


def test_a_hidden_checkbox_is_found_again_by_its_label(flow):
    other = "<label><input type=checkbox hidden><b>Large text</b></label>"
    toggle = f"<label class=%s {T}><input type=checkbox hidden><b>Dark mode</b></label>"
    flow.learn(toggle % "old" + other, "check", ".old")
    assert flow.finds(other + toggle % "new")["healed"]


def test_a_contract_goes_by_the_name_that_a_snapshot_shows(flow, contract):
    contract('[intents.it]\nnames = ["Terminal"]')
    card = f"<div role=button {T}><div title='Start a shell'><p>Terminal</p></div></div>"
    flow.finds(card, "click")
