"""What a commit's prompt shows, and what each answer allows from then on."""

from pilothouse.protocol import orders
from tests.harness.operator import operating, type_at_helm
from tests.harness.waiting import eventually

CHECKOUT = """<nav><a href=/>Home</a></nav><section><h1>Checkout</h1><p id=total>Total: €42.50</p>
<form method=post action=/pay><input type=hidden name=csrf_token value=k8Zq2LmXw0>
<label>Recipient <input name=to value=Ada></label>
<label>Card number <input name=card value="4242 4242 4242 4242"></label>
<label>CVC <input name=x1 value=737></label>
<label>Speed <select name=s><option value=1>Slow<option value=2 selected>Fast</select></label>
<button id=pay {}>Pay now</button></form></section>"""
BY_SCRIPT = 'type=button onclick="post(form.action, Object.fromEntries(new FormData(form)))"'
TWO = """<button id=save onclick="post('/save')">Save</button>
<button id=delete onclick="post('/delete')">Delete</button>"""
VALUES = [
    ("Recipient", "Ada"),
    ("Card number", "[REDACTED]"),
    ("CVC", "[REDACTED]"),
    ("Speed", "Fast"),
]


def test_the_prompt_shows_the_signs_and_units_that_a_style_sheet_adds(app):
    app.show("""<style>.minus::before { content: "-" } .k::after { content: "k" }</style>
        <form method=post action=/pay><p>500 less <b class=minus>500</b><i hidden class=k>1</i>
        <p>Send <b class=k>15</b> or <i class=minus></i>2<i class=k></i></p><button>Pay</button>""")
    clicking = app.agent.begin("click", "button")
    assert app.deny().commit.context == ["500 less -500", "Send 15k or -2k"]
    clicking.result().failed("policy-blocked")


def test_the_prompt_shows_the_effect_and_no_secret(app):
    for attributes in ("", BY_SCRIPT):
        url = app.show(CHECKOUT.format(attributes))
        clicking = app.agent.begin("click", "#pay")
        request = app.deny()
        clicking.result().failed("policy-blocked")
        commit = request.commit
        assert (request.page_url, commit.control) == (url, 'button "Pay now"')
        assert (commit.context, commit.values) == (["Checkout", "Total: €42.50"], VALUES)
        assert commit.sends == [f"POST {app.site.origin}/pay"] and commit.box and commit.tab
        assert request.grant == f'make changes on {app.site.origin}: button "Pay now"'
    rows = str(app.agent.hub.journal("--agent", app.agent.name))
    assert "Recipient: Ada" in rows and "4242 4242" not in rows and "k8Zq2LmXw0" not in rows


def test_of_a_long_page_the_prompt_shows_the_heading_and_the_question(app):
    question = 'Really delete the customer "Ada"? These go too:'
    orders = "".join(f"<li>Order {number}" for number in range(9))
    app.show(
        f"<h1>Delete</h1><p>Welcome<p>{question}<ul>{orders}</ul><form method=post><button>Yes"
    )
    clicking = app.agent.begin("click", "button")
    assert app.deny().commit.context[:3] == ["Delete", question, "Order 0"]
    clicking.result().failed("policy-blocked")


def test_an_approval_is_for_the_amount_that_it_showed(app, policy):
    policy("supervised", {"effect": "code", "decision": "allow"}, wait_seconds=0)
    app.show(CHECKOUT.format(""))
    id = app.agent.attempt("click", "#pay").details["confirmationId"]
    app.answer()
    app.agent("eval", "total.textContent = 'Total: €4,250.00'")
    app.agent.attempt("confirm", id).failed("confirmation-required")
    assert "Total: €4,250.00" in app.asked().commit.context and not app.hits("/pay")


def test_under_strict_one_prompt_covers_the_click_and_its_commit(app, policy):
    app.page("Paid", "/pay")
    app.show(CHECKOUT.format(""))
    policy("strict", {"effect": "navigate", "decision": "allow"})
    clicking = app.agent.begin("click", "#pay")
    assert app.answer().commit.values == VALUES
    clicking.result().ok()
    assert (len(app.hits("/pay")), app.prompts) == (1, 1)


def test_a_grant_is_for_one_control_or_for_the_whole_site(app, other_site):
    app.show(TWO)
    clicking = app.agent.begin("click", "#save")
    app.answer(scope="session")
    clicking.result().ok()
    app.show(TWO + f"<p onclick=\"post('{other_site.origin}/w')\">Elsewhere")
    app.agent("click", "#save")
    clicking = app.agent.begin("click", "#delete")
    app.answer(scope="site")
    clicking.result().ok()
    app.agent("click", "#delete")
    eventually(lambda: (len(app.hits("/save")), len(app.hits("/delete"))) == (2, 2))
    clicking = app.agent.begin("click", "p")
    assert other_site.origin in app.deny().sites
    clicking.result().failed("policy-blocked")
    assert app.prompts == 3


def test_never_holds_for_every_agent_and_preset_until_it_is_revoked(app, policy):
    url = app.show(TWO)
    clicking = app.agent.begin("click", "#delete")
    app.deny(scope="always")
    clicking.result().failed("policy-blocked", "never allowed")
    policy("open")
    other = app.agent.hub.agent("another")
    try:
        other("open", url)
        other.attempt("click", "#delete").failed("policy-blocked", "never allows")
        other("click", "#save")
        assert not app.hits("/delete")
    finally:
        grants = app.operator.latest["controls"].grants
        app.operator.send(orders.RevokeGrant(grant=next(g.id for g in grants if not g.agent)))
    other("click", "#delete")
    eventually(lambda: app.hits("/delete"))
    other("close")


def test_read_only_outlasts_the_hub_and_beats_approved_code(new_hub, site):
    agent = new_hub.agent("agent", "shop")
    new_hub.configure('[policy]\npreset = "open"')
    url = site.page("<form method=post action=/w><button>Go</button></form>")
    agent("--restore=shop", "open", url)
    with operating(new_hub.home) as operator:
        operator.send(orders.KeepReadOnly(session="shop"))
    agent("close")
    new_hub.stop()
    new_hub.configure('[[policy.rules]]\neffect = "credentials"\ndecision = "allow"')
    agent("--restore=shop", "open", url)
    agent.attempt("click", "button").failed("policy-blocked", "read-only")
    with operating(new_hub.home) as operator:
        running = agent.begin("eval", "fetch('/w', {method: 'POST'})")
        operator.approve()
        running.result().failed("policy-blocked", "read-only")
    agent("reload")
    assert not site.hits_on("/w")


def test_rules_name_the_class_and_are_listed(app, policy):
    rule = {"effect": "commit", "origin": f"127.0.0.1:{app.site.port}"}
    policy("supervised", rule | {"decision": "allow"})
    app.show(TWO)
    app.agent("click", "#save")
    eventually(lambda: app.hits("/save"))
    (listed,) = eventually(lambda: app.operator.latest["controls"].rules)
    assert (listed.effect, listed.origin, listed.agent) == ("commit", rule["origin"], None)
    policy("open", rule | {"decision": "deny"})
    app.agent.attempt("click", "#delete").failed("policy-blocked", "Rule 1")
    assert not app.prompts and not app.hits("/delete")


def test_a_persons_change_is_not_asked_about_and_vouches_for_none_of_the_agents(app):
    outbox = """let due;
        onkeydown = () => self.timer ??= setInterval(() => due && (due = !post('/w')), 30)"""
    app.show(f"<script>{outbox}</script><button autofocus onclick='due = true'>Go</button>")
    app.agent("focus", "button")
    type_at_helm(app.agent.hub, app.agent.session, "Enter")
    eventually(lambda: app.hits("/w"))
    assert not app.prompts
    clicking = app.agent.begin("click", "button")
    app.deny()
    clicking.result()
    assert len(app.hits("/w")) == 1


def test_a_held_choice_is_shown_by_its_label(app):
    app.show(
        CHECKOUT.format("")
        + "<script>document.forms[0].onchange = (e) => e.target.form.submit()</script>"
    )
    selecting = app.agent.begin("select", "select", "Slow")
    assert ("Speed", "Slow") in app.deny().commit.values
    selecting.result().failed("policy-blocked")
