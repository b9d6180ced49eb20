"""A form's fields take the place of its DOM properties of the same name, in every world."""

import pytest

NAMES = """
matches closest contains children childNodes firstChild lastChild nextSibling parentNode
parentElement firstElementChild lastElementChild id name className classList title role hidden style
dataset attributes hasAttribute tagName localName nodeName nodeType textContent innerText innerHTML
outerHTML elements length action method target submit reset type value remove append focus blur
click scrollTop scrollLeft scrollHeight clientHeight querySelector querySelectorAll
getBoundingClientRect getClientRects checkVisibility assignedSlot shadowRoot isConnected getRootNode
ownerDocument slot part lang dir inert disabled labels form control open checked getAttribute
"""
FORM = """<title>Search</title><form onsubmit="return window.sent = 1, false"><p>Find a vessel</p>
<label>Name <input id=n></label><label><input type=checkbox id=c> Afloat</label>
<select id=s aria-label=Port><option>Hull<option>Leith</select><button id=b>Search</button>
{}</form><div style="height: 3000px"></div>"""


@pytest.mark.parametrize("by_ref", [True, False], ids=["ref", "selector"])
def test_verbs_work_in_a_form_whatever_its_fields_are_named(agent, site, by_ref):
    fields = "".join(f"<input type=hidden name={name}>" for name in NAMES.split())
    opened = agent("open", site.page(FORM.format(fields)))

    def target(role, name, selector):
        return opened.ref(role, name) if by_ref else selector

    agent("fill", target("textbox", "Name", "#n"), "Tern")
    agent("check", target("checkbox", "Afloat", "#c"))
    agent("click", target("button", "Search", "#b"))
    # Playwright sets a select, and needs these two.
    agent.value("['getAttribute', 'parentElement'].forEach(name => b.form[name].remove())")
    agent("select", target("combobox", "Port", "#s"), "Leith")
    assert agent.value("[n.value, c.checked, s.value, sent]") == ["Tern", True, "Leith", 1]
    assert "Find a vessel" in agent("read").text
    agent("scroll", "down")
