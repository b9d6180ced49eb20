"""All that a person types at the console's helm is private, until they release it."""

import io
import json
import re
from urllib.parse import parse_qs

from PIL import Image
from textual import events

from tests.harness.console import GIVE_BACK

MASK = "[REDACTED]"
TYPED = {
    "TAN": "48291",
    "Bestätigungscode": "731904",
    "Kartennummer": "4111 1111 1111 1111",
    "Prüfnummer": "737",
    "Código de verificación": "55AB",
    "認証コード": "902211",
    "Enter the code we sent to your phone": "6094",
    "First pet": "Quokka",
    "SSN": "078-05-1120",
    "IBAN": "DE89370400440532013000",
    "Recovery phrase": "tide lamp oak",
}
LABELS = "".join(f"<p><label>{label} <input size=30></label>" for label in TYPED)
LABELS += """<div contenteditable>Note: </div><pre id=echo></pre><script>
  // As a code editor does, this draws each character in an element of its own.
  oninput = () => (echo.innerHTML = [...document.querySelectorAll("input")[9].value]
    .map((character) => `<span>${character}</span>`).join(""));
</script>"""


def fields_in(snapshot):
    return [line.partition("]: ")[2] for line in snapshot.text.split("\n") if "- textbox" in line]


async def type_and_give_back(console, *keys):
    await console.take_helm()
    console.burst(*keys, GIVE_BACK)
    await console.until(lambda: "YOU HAVE THE HELM" not in console.text)
    await console.until(lambda: not console.app.hub.session("main").helm)


async def picture(console, path):
    await console.call("screenshot", path)
    return Image.open(io.BytesIO(path.read_bytes())).convert("L").tobytes()


async def test_every_field_is_private_in_any_language(console, tmp_path):
    console.skip_frames()
    await console.open(f"<style>* {{ caret-color: transparent; outline: 0 }}</style>{LABELS}")
    keys = [key for value in TYPED.values() for key in ("tab", *value)]
    await type_and_give_back(console, *keys, "tab", "end", *"8841")

    snapshot = await console.call("snapshot")
    assert fields_in(snapshot) == [MASK] * len(TYPED)
    told = [
        snapshot.text.partition("A person acted")[0],
        (await console.call("get", "text", "body")).text,
        (await console.call("get", "html", "body")).text,
        (await console.call("get", "value", "[contenteditable]")).text,
    ]
    for value in [*TYPED.values(), "8841"]:
        assert value not in str(told)

    # Pictures of two sets of values of the same lengths are the same if both are hidden.
    first = await picture(console, tmp_path / "first.png")
    await console.call("reload")
    keys = [key for value in TYPED.values() for key in ("tab", events.Paste(value[::-1]))]
    await type_and_give_back(console, *keys, "tab", "end", *"1488")
    assert await picture(console, tmp_path / "second.png") == first


async def test_the_helm_lists_what_is_hidden_and_releases_a_field(console):
    console.skip_frames()
    await console.open(
        """<label>City <input id=city autofocus oninput="echo.innerText = `To ${value}`"></label>
        <label>Word <input type=password></label><label>Plan <input id=plan></label><p id=echo>"""
    )
    await console.take_helm()
    await console.sees("All that you type is hidden")
    console.burst(*"Bergen 5003", "tab", *"walrus-77", "tab", *"Team 12")
    await console.sees("Hidden from the agent: Plan, Word, City")
    await console.press("f11", "up", "enter")
    await console.sees("A password field is always hidden")
    await console.press("up", "enter")
    await console.sees("released")
    await console.press("escape")
    await console.sees("Hidden from the agent: Plan, Word  Released: City")
    await console.press(GIVE_BACK)

    snapshot = await console.call("snapshot")
    assert fields_in(snapshot) == ["Bergen 5003", MASK, MASK]
    assert "To Bergen 5003" in snapshot.text
    # A field is the agent's again once it has replaced the person's text.
    await console.call("fill", "#plan", "Free")
    assert (await console.call("get", "value", "#plan")).text == "Free"


FORM = """<title>Pay</title><form method=post action=/pay><div id=box>
  <label>Prüfziffer <input name=c value="{c}"></label><input value="{rest}" name=n>
  <input id=other name=floor value=737></div><button>Pay</button></form>
  <button id=redraw onclick="
    const held = [...box.querySelectorAll('input')].map(each => each.value);
    box.innerHTML += ''; box.querySelectorAll('input').forEach((each, i) => each.value = held[i])"
  >Redraw</button><a href=/away>Away</a>"""


async def test_a_short_value_stays_masked_as_a_new_element(console, site):
    console.skip_frames()

    def sent_back(hit):
        sent = parse_qs(hit.body.decode())
        return FORM.format(c=sent["c"][0], rest=sent["n"][0])

    site.page(sent_back, "/pay")
    site.page("Away", "/away")
    await console.open(FORM.format(c="", rest=""))
    await type_and_give_back(console, "tab", *"737", "tab", *"482913")

    for steps in (["click a", "back"], ["click #redraw"], ["click 'form button'"]):
        call = console.start("batch", "--bail", *steps)
        if "form button" in steps[0]:
            await console.sees('button "Pay"', MASK)
            assert "482913" not in console.text
            await console.decide("y")
        (await call).ok()
        assert fields_in(await console.call("snapshot")) == [MASK, MASK, "737"]
        for field in ("[name=c]", "[name=n]"):
            assert (await console.call("get", "value", field)).text == MASK
    rows = console.hub.journal("--agent", console.agent.name)
    values = [row["detail"] for row in rows if row["summary"].startswith("get value")]
    assert set(values) == {MASK}


async def test_a_common_word_or_a_short_number_is_masked_in_its_field_alone(console, site):
    console.hub.configure('[policy]\npreset = "open"')
    site.page(
        "<h1>Site admin, order 1234</h1><input id=u autofocus><input id=p type=password>"
        "<input id=pin><input type=search id=q><p>No invoices",
        "/admin/",
    )
    await console.call("open", f"{site.origin}/admin/?id=1234")
    await console.sees("Site admin")
    keys = [*"admin", "tab", *"admin", "tab", *"1234", "tab", *"invoices"]
    await type_and_give_back(console, *keys)

    snapshot = await console.call("snapshot")
    assert snapshot.text.count(MASK) == 4
    assert "Site admin, order 1234" in snapshot.text and "No invoices" in snapshot.text
    assert (await console.call("get", "url")).text == f"{site.origin}/admin/?id=1234"
    record = {"id": 1234, "role": "admin", "path": "/admin/"}
    assert (await console.call("eval", f"({json.dumps(record)})")).data["result"] == record
    read = await console.call("eval", "[u.value, {typed: pin.value}]")
    assert read.data["result"] == [MASK, {"typed": MASK}] and "1234" not in read.text


# As input-otp does: one unseen field takes the keys, and each character is drawn in its own box.
BOXES = """<style>* { caret-color: transparent; outline: 0 } #boxes div { float: left }</style>
<nav><a href=#>4</a><a href=#>8</a><a href=#>2</a><a href=#>9</a></nav>
<dialog open><h2>Enter the code</h2><div id=boxes></div><input autofocus style="opacity: 0"
  oninput="boxes.innerHTML = [...value].map((c) => `<div>${c}</div>`).join('<div>-</div>')">
<button onclick="fetch('/sent', {method: 'POST', body: boxes.textContent})">Verify</button>
</dialog>"""


async def test_a_code_that_is_drawn_box_by_box(console, site, tmp_path):
    await console.open(BOXES)
    await type_and_give_back(console, *"9284")
    first = await picture(console, tmp_path / "first.png")
    await console.call("reload")
    await type_and_give_back(console, *"4829")
    assert await picture(console, tmp_path / "second.png") == first

    for command in ("get text", "get html", "snapshot -s", "find first"):
        words = [*command.split(), "#boxes", *(["text"] if command.startswith("find") else [])]
        told = re.sub(r"\be\d+|http\S+", "", str((await console.call(*words)).data))
        assert "•" in told and not re.search(r"[4829]", told), told
    assert (await console.call("get", "text", "nav")).data["text"] == "4829"

    call = console.start("click", (await console.call("snapshot")).ref("button", "Verify"))
    await console.decide("y")
    (await call).ok()
    await console.until(lambda: site.hits_on("/sent"))
    assert site.hits_on("/sent")[0].body == b"4-8-2-9"


async def test_the_codes_in_a_typed_address_are_private(console, site):
    site.page("Invited", "/invite/Zx81-kq72")
    await console.open("Start")
    await console.take_helm()
    console.burst("f2", *f"{site.origin}/invite/Zx81-kq72?lang=de&n=482913&t=qZrLmXvT", "enter")
    await console.sees("Invited", "Codes in the address")
    await console.press(GIVE_BACK)
    reply = await console.call("get", "url")
    assert "Zx81" not in str(reply) and "lang=de" in reply.text
    assert "482913" not in str(reply) and "qZrLmXvT" not in str(reply)


async def test_a_line_that_is_added_to_a_note_hides_only_itself(console, site):
    console.skip_frames()
    old = "Status: waiting for parts from the supplier"
    await console.open(f"""<textarea id=t autofocus onfocus="selectionStart = 99">{old}</textarea>
      <button onclick="out.innerText = t.value.split('\\n').reverse().join(' | ')">Save</button>
      <p id=out></p>""")
    await type_and_give_back(console, "enter", *"pelican 4471")
    await console.call("click", "button")
    assert (await console.call("get", "text", "#out")).text == f"{MASK} | {old}"


async def test_a_long_paste_is_private_to_its_end(console):
    console.skip_frames()
    text = " ".join(f"Clause {number} binds the heirs." for number in range(500))
    await console.open("""<textarea id=t autofocus></textarea><p id=out></p>
      <button onclick="out.innerText = t.value">Save</button>""")
    await console.take_helm()
    console.app.post_message(events.Paste(text))
    await console.sees("Hidden from the agent")
    await console.press(GIVE_BACK)
    await console.call("click", "button")
    shown = (await console.call("get", "text", "#out")).text
    assert set(re.findall(r"\w+", shown)) == {"REDACTED"}
