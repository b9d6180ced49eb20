"""The selector still matches, and its match looks as it did, but it is another control."""

import pytest

T, X = "data-is=target", "data-is=x"


def shadow(inside, light=""):
    return f"<div><template shadowrootmode=open>{inside}</template>{light}</div>"


def row(*cells, mark):
    return f"<tr><td>{'<td>'.join(cells)}<td><button {mark}>Cancel</button>"


def dialog(question, mark):
    buttons = f"<div><button id=ok {mark}>OK</button><button>Back</button></div>"
    return f"<dialog open><p>{question}</p>{buttons}</dialog>"


# Each makes a control from a name and a mark. A page has Ada's and Grace's, which change places.
PAIRS = {
    "slotted label": lambda name, mark: shadow(f"<button {mark}><slot></slot></button>", name),
    "row in a shadow root": lambda name, mark: shadow(
        f"<h3>{name}</h3><p><button {mark}>Delete</button><a href=#>Edit</a></p>"
    ),
    "named by a picture": lambda name, mark: f"<p><button {mark}><img alt={name}>Call</button>",
}
SWAPS = {
    "the opposite under one address": (
        f"<a id=it href=/news {T} onclick='return false'>Subscribe to news</a>",
        f"<a id=it href=/news {X} onclick='return false'>Unsubscribe from news</a>",
    ),
    "a wider object": (
        f"<h1>Account</h1><p>Photo <button id=it {T}>Delete</button>",
        f"<h1>Account</h1><p><button id=it {X}>Delete account</button>",
    ),
    "a namesake's row": (
        f"<table>{row('Ada', 'ada@a.no', 'Admin', mark=T + ' class=it')}</table>",
        f"<table>{row('Ada', 'ada@b.no', 'Admin', mark=X + ' class=it')}</table>",
    ),
    "another question": (dialog("Keep the draft?", T), dialog("Close the whole account?", X)),
}


@pytest.mark.parametrize("kind", PAIRS)
def test_controls_that_change_places_are_followed(flow, kind):
    ada, grace = PAIRS[kind]("Ada", X), PAIRS[kind]("Grace", T)
    flow.learn(ada + grace, "click", "button >> nth=1")
    assert flow.finds(grace + ada)["healed"]


@pytest.mark.parametrize("kind", SWAPS)
def test_a_stand_in_is_refused(flow, kind):
    old, new = SWAPS[kind]
    flow.learn(old, "click", "#it, .it, #ok")
    flow.refuses(new)


def test_rows_that_only_their_fields_name_are_not_taken_by_place(flow):
    ada, grace = row("<input value=Ada>", mark=X), row("<input value=Grace>", mark=T)
    flow.learn(f"<table>{ada}{grace}</table>", "click", "button >> nth=1")
    flow.finds(f"<table>{ada}{grace}</table>")
    flow.refuses(f"<table>{grace}{ada}</table>")


def test_a_record_outlives_its_age_and_its_status(flow):
    def orders(*rows):
        marked = (row(*each, mark=T if "#1042" in each else X) for each in rows)
        return f"<table>{''.join(marked)}</table>"

    old = [("1 day ago", "#1041", "Sent", "Oslo"), ("1 hour ago", "#1042", "Open", "Oslo")]
    new = [("1 hour ago", "#1043", "Open", "Oslo"), ("2 hours ago", "#1042", "Sent", "Oslo")]
    flow.learn(orders(*old), "click", "button >> nth=1")
    assert flow.finds(orders(*reversed(new)))["healed"]


def test_a_new_namesake_does_not_unsettle_a_record_that_is_as_it_was(flow):
    large, socks = row("Flask", "1 litre", "Steel", mark=T), row("Socks", "M", "Wool", mark=X)
    flow.learn(f"<table>{large}{socks}</table>", "click", "button >> nth=0")
    small = row("Flask", "half a litre", "Steel", mark=X)
    assert flow.finds(f"<table>{small}{large}{socks}</table>")["healed"]


def test_a_link_that_leads_where_it_did_may_have_moved(flow):
    link = f"<a href=/book/2 {T} onclick='return false'>Salt</a>"
    flow.learn(f"<div><h2>New</h2><p>By Ada Berg {link}</div>", "click", "a")
    assert flow.finds(f"<div><h2>New</h2><p>By Ada Berg</div><div><h2>Old</h2>{link}</div>")


def test_a_field_may_be_named_as_a_property_of_its_form(flow):
    form = f"<form><input name=children><button {T}>Book</button></form>"
    flow.learn(form, "click", "button")
    assert flow.finds(form, "click")["source"] == "cache"


def test_a_contract_without_roles_means_a_control(flow, contract):
    contract('[intents.it]\nnames = ["send"]')
    flow.refuses(f"<h2 {X}>Send</h2>", "click")
    flow.finds(f"<h2 {X}>Send</h2><button {T}>Send</button>", "click")
