import pytest

from pilothouse.browser.live.input import InputForwarder
from pilothouse.protocol.live_view import KeyPress, Mouse, Paste, Wheel

ASCII = "".join(map(chr, range(32, 127)))


async def send(page, *inputs):
    entries = []
    forwarder = InputForwarder(page, "first", entries.append)
    for each in inputs:
        await forwarder.apply(KeyPress(key=each) if isinstance(each, str) else each)
    return entries


async def test_every_kind_of_key_arrives(visit):
    page = await visit("<input><script>keys = []; onkeydown = e => keys.push(e.key)</script>")
    entries = await send(page, "Tab", "x", "Control+a", *ASCII, *"é日🚢")
    assert entries[-1].value == ASCII + "é日🚢"
    assert await page.input_value("input") == ASCII + "é日🚢"
    assert (await page.evaluate("keys"))[-95:] == list(ASCII)


async def test_drag_double_click_and_wheel(visit):
    page = await visit("<body style='margin:0;height:300vh;font:20px monospace'>alpha beta")
    await send(page, *(Mouse(action=a, x=20, y=10, clicks=2) for a in ("down", "up")))
    assert await page.evaluate("`${getSelection()}`") == "alpha"
    drag = (("down", 300), ("move", 100), ("move", 1), ("up", 1))
    await send(page, *(Mouse(action=a, x=x, y=10) for a, x in drag))
    assert await page.evaluate("`${getSelection()}`") == "alpha beta"
    await send(page, Wheel(x=50, y=50, dy=100))
    await page.wait_for_function("scrollY === 100")


async def test_a_select_is_picked_from_by_keys(visit):
    page = await visit("<select><option>Ash<option disabled>Box<option>Cedar<option>Elm</select>")
    await send(page, "Tab", "Enter", "ArrowDown", "Enter")
    assert await page.input_value("select") == "Cedar"
    await send(page, " ", "e", "Escape")
    assert await page.input_value("select") == "Cedar"
    await send(page, " ", "e", "Enter")
    assert await page.input_value("select") == "Elm"


@pytest.mark.parametrize(
    "field",
    [
        "<input type=password oninput='location = `/next`'>",
        "<input autocomplete=one-time-code oninput='value = ``'>",
        "<label>Verification code <input></label>",
        "<input name=Kartennummer>",
        "<div contenteditable></div>",
        "<canvas tabindex=0></canvas>",
        "<div><template shadowrootmode=open><input id=user_pin></template></div>",
        "<div><template shadowrootmode=closed><input type=password></template></div>",
    ],
)
async def test_typing_is_reported_wherever_it_goes(visit, field):
    entries = await send(await visit(f"Welcome {field}"), "Tab", "7")
    assert entries[0].value == "7"
    assert "Welcome" in entries[0].page_text


async def test_a_reformatted_value_is_reported_and_its_field_marked(visit):
    page = await visit("""<p id=echo>Pay</p><input name=cvc id=c
        oninput="echo.textContent = value = value.replace(/(..)(?=.)/g, '$1 ')">""")
    entries = await send(page, "Tab", "1", Paste(text="234"))
    assert [each.value for each in entries[-2:]] == ["1234", "12 34"]
    assert entries[-1].names[:2] == ["cvc", "c"] and entries[-1].page_text == entries[0].page_text
    assert await page.evaluate("c[Symbol.for('pilothouse.private')]") is True


async def test_code_boxes_are_reported_joined(visit):
    page = await visit("<input maxlength=1 oninput='nextSibling?.focus()'>" * 4)
    assert (await send(page, "Tab", *"4821"))[-1].value == "4821"


async def test_deleting_from_a_pages_own_text_reports_nothing(visit):
    page = await visit("<input value='Anna Meyer'>")
    assert await send(page, "Tab", "End", "Backspace", "Backspace") == []


def click(x, y):
    return [Mouse(action=action, x=x, y=y) for action in ("down", "up")]


async def test_a_password_stays_private_once_it_is_shown(visit):
    page = await visit(
        "<button onclick='f.type = `text`; f.focus()'>Show</button><input id=f type=password>"
    )
    last = (await send(page, *click(20, 18), "s"))[-1]
    assert (last.value, last.label, last.password) == ("s", "f", True)


async def test_a_pin_pad_that_fills_its_field_by_script_is_reported(visit):
    page = await visit("<button onclick='f.value += 5'>Five</button><input id=f readonly>")
    assert [report.value for report in await send(page, *click(20, 18) * 2)] == ["5", "55"]


async def test_a_page_may_spread_a_pasted_code_over_its_boxes(visit):
    page = await visit(f"""{"<input maxlength=1>" * 4}<script>document.onpaste = event => {{
        event.preventDefault()
        const code = event.clipboardData.getData("text")
        document.querySelectorAll("input").forEach((box, index) => box.value = code[index])
    }}</script>""")
    entries = await send(page, "Tab", Paste(text="9042"))
    assert entries[0].value == entries[-1].value == "9042"
    assert await page.locator("input").last.input_value() == "2"
