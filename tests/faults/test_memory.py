"""A session that lasts all day must not gather what its finished calls have used."""

from tests.harness.waiting import eventually

CONTROLS = """<input id=name><input id=terms type=checkbox>
<select id=size><option>S<option>L</select><button id=save>Save</button>
<div id=list style="height: 50px; overflow: auto"><p style="height: 500px"></div>"""
WATCH = "window.used = [...document.querySelectorAll('main [id]')].map(e => new WeakRef(e)), 0"
STILL_THERE = """gc({ type: 'major', execution: 'async' })
  .then(() => used.map(each => each.deref()?.id).filter(Boolean))"""


def test_no_action_keeps_hold_of_its_element(agent, site):
    """A handle that the hub has kept shows as an element that the page cannot free."""
    page = site.page(f"<main>{CONTROLS}</main><input id=last>")
    agent("--args", "--js-flags=--expose-gc", "open", page)
    agent.value(WATCH)
    for args in (
        ["fill", "#name", "Tern"],
        ["type", "#name", " II"],
        ["keyboard", "type", "I"],
        ["check", "#terms"],
        ["select", "#size", "L"],
        ["click", "#save"],
        ["scroll", "down", "--selector", "#list"],
    ):
        agent(*args)
    agent.value("document.querySelector('main').replaceChildren()")
    agent("click", "#last")  # Playwright and Chromium each remember the latest target
    eventually(lambda: agent.value(STILL_THERE) == [])
