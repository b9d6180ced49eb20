"""A signed-in session asks once before its agent's own words go to another site."""

import json

import pytest

from pilothouse.sessions.signed_in import registered_site
from tests.harness.operator import type_at_helm


def test_an_address_asks_once_and_only_after_a_sign_in(app, other_site):
    app.show("Account")
    type_at_helm(app.agent.hub, app.agent.session)
    app.show("More of the account")
    url = other_site.page("Elsewhere", "/collect")
    opening = app.agent.begin("open", f"{url}?balance=12")
    request = app.deny()
    assert "balance=12" in request.body and not other_site.hits
    opening.result().failed("policy-blocked")
    capturing = app.agent.begin("capture", url)
    app.deny()
    capturing.result().failed("policy-blocked")
    assert not other_site.hits
    opening = app.agent.begin("tab", "new", url)
    app.answer()
    assert opening.result().ok().data["total"] == 2
    app.agent("open", f"{url}?more")
    assert app.prompts == 3

    app.agent("close")
    app.show("Nobody's page")
    app.agent("open", url)
    assert app.prompts == 3


@pytest.mark.parametrize("follow", ["click", "open"])
def test_the_pages_own_links_are_free_but_text_for_their_site_asks(app, other_site, follow):
    url = other_site.page("<input>")
    app.show(f"<a href={(link := app.site.redirect(url) if follow == 'click' else url)}>Help</a>")
    type_at_helm(app.agent.hub, app.agent.session)
    app.agent(follow, "a" if follow == "click" else link)
    app.agent("click", "input")
    assert not app.prompts
    for words in (
        ("fill", "input", "12"),
        ("keyboard", "type", "12"),
        ("press", "1"),
        ("pushstate", "/12"),
    ):
        typing = app.agent.begin(*words)
        assert app.deny().sites == [other_site.origin]
        typing.result().failed("policy-blocked")
    assert app.agent("get", "value", "input").data["value"] == ""


def test_text_for_a_frame_of_another_site_asks(app, other_site):
    app.show(f"<input><iframe src={other_site.page('<input>')}></iframe>")
    type_at_helm(app.agent.hub, app.agent.session)
    app.agent("fill", "input", "Own")
    app.agent("frame", "iframe")
    filling = app.agent.begin("fill", "input", "12")
    app.answer()
    filling.result().ok()
    app.agent("fill", "input", "13")
    assert app.prompts == 1


def test_a_loaded_state_counts_as_a_sign_in_also_under_the_next_hub(
    new_hub, site, other_site, tmp_path
):
    allowed = (
        f'[[policy.rules]]\neffect = "{e}"\ndecision = "allow"\n'
        for e in ("credentials", "files", "fetch")
    )
    new_hub.configure("".join(allowed))
    state = tmp_path / "state.json"
    state.write_text(json.dumps({"cookies": [{"name": "id", "value": "1", "domain": "127.0.0.1"}]}))
    agent, elsewhere = new_hub.agent(), other_site.page("Elsewhere")
    agent("open", "about:blank")
    agent("state", "load", state)
    agent("open", site.page("Account"))
    agent.attempt("read", elsewhere).failed("confirmation-required")
    new_hub.stop()
    agent.attempt("open", elsewhere).failed("confirmation-required")
    assert not other_site.hits


def test_a_site_is_what_one_owner_has_registered():
    assert registered_site("https://a.shop.co.uk/x") == registered_site("http://shop.co.uk")
    assert registered_site("https://ada.github.io") != registered_site("https://eve.github.io")
    assert registered_site("http://127.0.0.1:1") != registered_site("http://127.0.0.1:2")


def test_a_form_that_takes_typed_text_to_another_site_asks(app, other_site):
    app.show(f"<form action={other_site.page('Results')}><input name=q></form>")
    type_at_helm(app.agent.hub, app.agent.session)
    app.agent("fill", "input", "balance 12")
    sending = app.agent.begin("press", "Enter")
    assert app.asked().sites == [other_site.origin] and not other_site.hits
    app.answer()
    sending.result().ok()
    assert other_site.hits and app.prompts == 1
