"""Targets on redesigned pages. `data-is` says which element an action really fell on."""

import pytest

T = "data-is=target"
SEND = f"<button id=send {T}>Send</button>"


def composer(controls=SEND, after=""):
    return (
        "<h1>Mail</h1><form><h2>New message</h2><label>To <input name=to></label>"
        f"<label>Subject <input name=subject></label><div>{controls}"
        f"<button data-is=draft>Save draft</button></div></form>{after}"
    )


def table(*people, tag="table"):
    def buttons(name):
        mark = T if name == "Grace" else "data-is=other"
        return f"<button data-is=edit>Edit</button><button class=del {mark}>Delete</button>"

    if tag == "table":
        rows = (f"<tr><td>{n}<td>{p}<td>Admin<td>{buttons(p)}" for n, p in enumerate(people))
        return f"<table>{''.join(rows)}</table>"
    return "".join(f"<div><h3>{p}</h3><p>Admin</p>{buttons(p)}</div>" for p in people)


FEEDBACK = "<form><h2>Feedback</h2><textarea></textarea><button data-is=other>Send</button></form>"
SURVIVORS = {
    "renamed id": composer(f"<button id=go {T}>Send</button>"),
    "reworded": composer(f"<span><button class=go {T}>Send message</button></span>"),
    "capitals and an arrow": composer(f"<button {T}>SEND NOW →</button>"),
    "now a link": composer(f"<a href=# {T}>Send</a>"),
    "now a div": composer(f"<div style=cursor:pointer {T}>Send</div>"),
    "now a div in a wrapper": composer(
        f"<div><div style=cursor:pointer;width:50px {T}>Send</div></div>"
    ),
    "moved": f"<header><button {T}>Send</button></header>{composer('')}",
    "all else is new": f"<main><h1>Write</h1><p><button {T}>Send</button></main>",
    "stale selector": composer(
        f"<button id=send data-is=other>Discard</button><button {T}>Send</button>"
    ),
    "stale by a twist": composer(
        f"<button id=send data-is=other>Send later</button><button {T}>Send</button>"
    ),
    "a twin in another form": FEEDBACK + composer(f"<button {T}>Send</button>"),
    "the old one is hidden": composer(
        f"<button id=send hidden>Send</button><button {T}>Send</button>"
    ),
    "in a shadow root": composer(
        f"<p><template shadowrootmode=open><button {T}>Send</button></template></p>"
    ),
    "late": composer("<i id=slot></i>")
    + f"<script>setTimeout(() => slot.innerHTML = '<button {T}>Send</button>', 400)</script>",
}
LOSSES = {
    "removed": (composer(""), "not-found"),
    "another control has its id": (
        composer("<button id=send data-is=x>Delete</button>"),
        "stale-role-name",
    ),
    "a twist on its name": (
        composer("<button id=send data-is=x>Don't send</button>"),
        "stale-role-name",
    ),
    "a longer name in its place": (
        composer("<button data-is=x>Send invoice</button>"),
        "low-confidence",
    ),
    "its id and a longer name": (
        composer("<button id=send data-is=x>Send invoice</button>"),
        "low-confidence",
    ),
    "only another form's is left": (composer("", FEEDBACK), "low-confidence"),
    "only text is left": (composer("<span id=send data-is=x>Send</span>"), "stale-role-name"),
    "duplicated": (composer("<button data-is=x>Send</button>" * 2), "ambiguous-selector"),
    "duplicated with its id": (composer(SEND * 2), "ambiguous-selector"),
    "disabled": (composer(SEND.replace(">", " disabled>", 1), FEEDBACK), "not-enabled"),
    "redesigned and disabled": (
        composer("<button disabled>Send</button>", FEEDBACK),
        "not-enabled",
    ),
    "hidden": (composer(SEND.replace(">", " hidden>", 1), FEEDBACK), "not-visible"),
}


def test_a_surviving_target_is_found(flow):
    for name, page in SURVIVORS.items():
        flow.learn(composer(), "click", "#send")
        heal = flow.finds(page)
        assert heal["healed"] and heal["confidence"] >= 0.6, name
        assert heal["attempts"][0]["source"] == "selector" and heal["attempts"][0]["reason"], name
        flow.agent("intent", "forget", "it")


def test_a_lost_target_is_refused(flow):
    flow.learn(composer(), "click", "#send")
    for name, (page, reason) in LOSSES.items():
        assert reason in flow.refuses(page), name


def test_the_selector_then_the_cache_then_the_snapshot(flow):
    first = flow.learn(composer(), "click", "#send").details["heal"]
    assert (first["source"], first["healed"]) == ("selector", False)
    assert flow.finds(composer())["source"] == "selector"
    alone = flow.finds(composer(), "click")
    assert (alone["source"], alone["healed"], alone["confidence"]) == ("cache", False, 1)
    healed = flow.repeat(SURVIVORS["reworded"]).ok()
    assert healed.details["heal"]["source"] == "snapshot"
    assert 'Healed it to button "Send message"' in healed.text
    assert flow.finds(SURVIVORS["reworded"])["source"] == "cache"


def test_an_overlaid_target_is_not_traded_for_the_overlay(flow):
    flow.learn(composer(), "click", "#send")
    cover = f"<div id=cover style='position:fixed;inset:0;background:#fff8'>{FEEDBACK}</div>"
    for controls in (SEND, f"<button {T}>Send</button>"):
        result = flow.repeat(composer(controls, cover), ms=3000).failed("upstream-error", "covered")
        assert result.details["heal"]["outcome"] == "failed" and flow.touched == []


def test_a_row_is_followed_and_never_swapped(flow):
    flow.learn(table("Ada", "Grace", "Linus"), "click", "tr:nth-child(2) .del")
    assert flow.finds(table("Grace", "Linus", "Ada"))["healed"]
    for gone in (table("Ada", "Linus"), table("Ada"), table("Ada", "Grace Hopper", tag="div")):
        assert "stale-role-name" in flow.refuses(gone)
    assert flow.finds(table("Linus", "Ada", "Grace", tag="div"))["healed"]
    assert flow.finds(table("Grace", tag="div"))["healed"]
    flow.refuses(table("Ada", tag="div"))


def test_a_row_that_lost_its_control_does_not_borrow_the_next_ones(flow):
    for tag in ("table", "div"):
        flow.learn(table("Ada", "Grace", tag=tag), "click", ".del >> nth=1")
        flow.refuses(
            table("Grace", "Ada", tag=tag).replace(f"<button class=del {T}>Delete</button>", "")
        )
        flow.agent("intent", "forget", "it")


def test_an_icon_stands_in_for_a_name(flow):
    def files(*names, icons=("pen", "bin")):
        def button(name, icon):
            mark = T if (name, icon) == ("b.txt", "bin") else "data-is=x"
            return f"<button {mark}><svg width=9 height=9><use href=#{icon} /></svg></button>"

        return "".join(f"<li>{n} {''.join(button(n, each) for each in icons)}" for n in names)

    flow.learn(files("a.txt", "b.txt"), "click", "li:nth-child(2) button:nth-child(2)")
    assert flow.finds(files("b.txt", "a.txt", icons=("bin", "pen")))["healed"]
    flow.refuses(files("a.txt", "b.txt", icons=("pen", "share")))


def test_another_selector_is_the_callers_word(flow):
    people = table("Ada", "Grace", "Linus")
    flow.learn(people, "click", "tr:nth-child(2) .del")
    flow.refuses(people, "click", "tr:nth-child(9) .del")
    flow.refuses(people, "click", "tr:nth-child(1) button:first-child")
    flow.repeat(people, "click", "tr:nth-child(3) .del").ok()
    assert flow.touched == ["other"]


def test_a_former_neighbour_does_not_pass_for_a_rewording(flow):
    others = "<button data-is=x>Save changes</button><button data-is=x>Save and close</button>"
    flow.learn(f"<button {T}>Save</button>{others}", "click", "button:first-of-type")
    assert "stale-role-name" in flow.refuses(others)


def test_twin_fields_are_told_apart_by_their_section(flow):
    def address(title, mark):
        return f"<fieldset><legend>{title}</legend><label>City <input {mark}></label></fieldset>"

    billing, shipping = address("Billing", "data-is=x"), address("Shipping", T)
    flow.learn(billing + shipping, "fill", "fieldset:nth-of-type(2) input", "Oslo")
    assert flow.finds(shipping + billing)["healed"]
    flow.refuses(billing + address("Gift", "data-is=x"))
    assert "not-editable" in flow.refuses(billing + address("Shipping", "readonly"))


@pytest.mark.parametrize(
    ("args", "old", "new"),
    [
        (
            ("fill", "#a", "x@y.no"),
            "<label>E-mail <input id=a {}></label>",
            "<input placeholder='Email address' {}>",
        ),
        (
            ("fill", "#a", "Hi"),
            "<textarea id=a aria-label=Note {}></textarea>",
            "<div contenteditable role=textbox aria-label=Note {}></div>",
        ),
        (
            ("fill", "#a", "Ada"),
            "<p>Name<p><input id=a {}>",
            "<div><b>Your name</b><input {}></div>",
        ),
        (
            ("check", "#a"),
            "<label id=a><input type=checkbox {}>Remember me</label>",
            "<input id=b type=checkbox role=switch {}><label for=b>Remember me</label>",
        ),
        (
            ("select", "#a", "Blue"),
            "<select id=a aria-label=Colour {}><option><option>Blue</select>",
            "<label>Colour: <select {}><option>Red<option>Blue</select></label>",
        ),
        (
            ("click", "#a b"),
            "<button id=a {}><b>Log in</b></button>",
            "<input type=submit value='Sign in' {}>",
        ),
        (("find", "text", "Basket"), "<a href=# {}>Basket</a>", "<a href=# {}>Cart (2)</a>"),
    ],
)
def test_each_action_heals(flow, args, old, new):
    flow.learn(old.format(T), *args)
    assert flow.finds("<button data-is=x>Help</button><input data-is=x>" + new.format(T))["healed"]


def test_hover_heals(flow):
    menu = "<nav><{0} id={1} onmouseover=\"document.title = '- target'\">Products</{0}></nav>"
    flow.learn(menu.format("button", "a"), "hover", "#a")
    assert flow.finds("<p>Welcome" + menu.format("button", "b"))["healed"]


def test_a_password_goes_into_no_other_kind_of_field(flow, hub):
    flow.learn(f"<label>Password <input id=p type=password {T}></label>", "fill", "#p", "hunter-22")
    flow.refuses("<label>Password <input id=p data-is=x></label>")
    result = flow.repeat(f"<input type=password aria-label=Password {T}>", "fill", "hunter-22").ok()
    assert "hunter" not in str(result) + str(hub.journal("--session", flow.agent.session))


def test_a_ref_teaches_an_intent_in_a_frame(flow, site):
    def framed(inner, outer=""):
        site.page(
            f"<body onclick='parent.document.title += ` ${{event.target.dataset.is}}`'>{inner}",
            "/pay",
        )
        return f"{outer}<iframe src=/pay></iframe>"

    flow.show(framed(f"<button id=a {T}>Pay</button>"))
    flow.agent("click", flow.agent("snapshot").ref("button", "Pay"), "--intent", "it")
    decoy = "<button id=a data-is=x>Pay</button>"
    assert flow.finds(framed(f"<button id=a {T}>Pay</button>", decoy), "click")["source"] == "cache"
    assert flow.finds(framed(f"<p><button {T}>Pay now</button>", decoy), "click")["healed"]
    assert "frame-path-mismatch" in flow.refuses(decoy, "click")


def test_another_viewport_voids_only_the_cached_selector(flow):
    flow.learn(composer(), "click", "#send")
    flow.agent("set", "viewport", 400, 700)
    heal = flow.finds(composer(), "click")
    assert [each["reason"] for each in heal["attempts"]] == ["browser-config-mismatch", None]


def test_a_target_that_changes_while_it_is_covered_is_not_acted_on(flow):
    flow.learn(table("Ada", "Grace"), "click", "tr:nth-child(2) .del")
    # A click scrolls to a covered target, to see whether that frees it.
    recycle = """<div id=cover style='position:fixed;inset:0'></div><script>
      document.body.style.paddingBlock = '2000px';
      onscroll = () => {
        document.querySelector('tr:nth-child(2) td:nth-child(2)').textContent = 'Linus';
        window.cover?.remove();
      }</script>"""
    flow.repeat(table("Ada", "Grace") + recycle).failed("stale-ref")
    assert flow.touched == []


def test_with_nothing_known_it_says_so(flow):
    assert flow.refuses(composer(), "click") == ["not-found", "insufficient-semantic-contract"]
    assert flow.refuses(composer(), "click", "button")[0] == "ambiguous-selector"


def test_the_offered_way_out_of_a_renaming_works(flow):
    flow.learn(composer(), "click", "#send")
    renamed = composer(f"<button id=send {T}>Dispatch</button>")
    flow.agent.call(flow.repeat(renamed, ms=3000).action("forget-intent")).ok()
    assert flow.finds(renamed)["source"] == "selector"


def test_structured_modes_take_an_intent(flow):
    flow.show(composer())
    to = {"action": "fill", "text": "two words", "intent": "mail.to"}
    send = {"action": "click", "intent": "it"}
    flow.agent.call({"semanticAction": to | {"locator": "label", "value": "To"}}).ok()
    flow.agent.call({"semanticAction": send | {"selector": "#send"}}).ok()
    flow.show(SURVIVORS["reworded"])
    steps = flow.agent.call({"job": {"steps": [to, send]}}).ok().details["batchSteps"]
    assert [step["heal"]["source"] for step in steps] == ["cache", "snapshot"]
    assert flow.agent("get", "value", "[name=to]").data["value"] == "two words"
    assert flow.touched == ["target"]
    flow.agent("intent", "forget", "mail.to")


def test_bad_arguments_are_refused(agent):
    for args, words in {
        ("click",): "TARGET is missing",
        ("click", "--intent", "a b"): "up to 64",
        ("fill", "--intent", "it"): "TEXT is missing",
        ("fill", "--intent", "it", "my", "secret"): 'write ""',
        ("find", "text", "A", "focus", "--intent", "it"): "takes no --intent",
    }.items():
        assert "secret" not in agent.attempt(*args).failed("validation-error", words).text
