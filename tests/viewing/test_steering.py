import anyio
import pytest

from pilothouse.viewing.steering import Steering
from pilothouse.wire.view import KeyPress, Mouse, Paste, Wheel

ASCII = "".join(map(chr, range(32, 127)))


async def steer(page, *inputs):
    heard = []
    steering = Steering(page, lambda *report: heard.append(report))
    for each in inputs:
        await steering.apply(KeyPress(key=each) if isinstance(each, str) else each)
    return heard


async def test_every_kind_of_key_arrives(visit):
    page = await visit("<input><script>keys = []; onkeydown = e => keys.push(e.key)</script>")
    assert await steer(page, "Tab", "x", "Control+é", "Control+a", *ASCII, *"é日🚢") == []
    assert await page.input_value("input") == ASCII + "é日🚢"
    assert (await page.evaluate("keys"))[-95:] == list(ASCII)


async def test_drag_double_click_and_wheel(visit):
    page = await visit("<body style='margin:0;height:300vh;font:20px monospace'>alpha beta")
    await steer(page, *(Mouse(action=a, x=20, y=10, clicks=2) for a in ("down", "up")))
    assert await page.evaluate("`${getSelection()}`") == "alpha"
    drag = (("down", 300), ("move", 100), ("move", 1), ("up", 1))
    await steer(page, *(Mouse(action=a, x=x, y=10) for a, x in drag))
    assert await page.evaluate("`${getSelection()}`") == "alpha beta"
    await steer(page, Wheel(x=50, y=50, dy=100))
    await page.wait_for_function("scrollY === 100")


async def test_a_select_is_picked_from_by_keys(visit):
    page = await visit("<select><option>Ash<option disabled>Box<option>Cedar<option>Elm</select>")
    await steer(page, "Tab", "Enter", "ArrowDown", "Enter")
    assert await page.input_value("select") == "Cedar"
    await steer(page, " ", "e", "Escape")
    assert await page.input_value("select") == "Cedar"
    await steer(page, " ", "e", "Enter")
    assert await page.input_value("select") == "Elm"


@pytest.mark.parametrize(
    "field",
    [
        "<input type=password oninput='location = `/next`'>",
        "<input autocomplete=one-time-code oninput='value = ``'>",
        "<label>Verification code <input></label>",
        "<input name=cardNumber>",
        "<div><template shadowrootmode=open><input id=user_pin></template></div>",
        "<div><template shadowrootmode=closed><input type=password></template></div>",
    ],
)
async def test_private_fields_are_reported(visit, field):
    heard = await steer(await visit(f"Welcome {field}"), "Tab", "7")
    assert heard[0][0] == "7"
    assert heard[0][2].startswith("Welcome")


async def test_a_reformatted_value_is_reported_and_its_field_marked(visit):
    page = await visit("""<p id=echo>Pay</p><input name=cvc id=c
        oninput="echo.textContent = value = value.replace(/(..)(?=.)/g, '$1 ')">""")
    heard = await steer(page, "Tab", "1", Paste(text="234"))
    assert heard[-2:] == [("1234", ["cvc", "c"], heard[0][2]), ("12 34", ["cvc", "c"], heard[0][2])]
    assert await page.evaluate("c[Symbol.for('pilothouse.private')]") is True


async def test_code_boxes_are_reported_joined(visit):
    page = await visit("<input maxlength=1 oninput='nextSibling?.focus()'>" * 4)
    assert (await steer(page, "Tab", *"4821"))[-1][0] == "4821"


async def test_input_during_a_dialog_returns_and_never_lands_later(visit):
    page = await visit("<input onkeyup='if (event.key === `a`) alert()'>")
    dialogs = []
    page.on("dialog", lambda dialog: dialogs.append(dialog))
    with anyio.fail_after(20):
        await steer(page, "Tab", "a", "b")
    await dialogs[0].accept()
    await steer(page, "c")
    assert await page.input_value("input") == "ac"


def click(x, y):
    return [Mouse(action=action, x=x, y=y) for action in ("down", "up")]


async def test_a_password_stays_private_once_it_is_shown(visit):
    page = await visit(
        "<button onclick='f.type = `text`; f.focus()'>Show</button><input id=f type=password>"
    )
    assert (await steer(page, *click(20, 18), "s"))[-1][:2] == ("s", ["f"])


async def test_a_pin_pad_that_fills_its_field_by_script_is_reported(visit):
    page = await visit("<button onclick='pin.value += 5'>Five</button><input id=pin readonly>")
    assert [report[0] for report in await steer(page, *click(20, 18) * 2)] == ["5", "55"]


async def test_a_page_may_spread_a_pasted_code_over_its_boxes(visit):
    page = await visit(f"""{"<input maxlength=1>" * 4}<script>document.onpaste = event => {{
        event.preventDefault()
        const code = event.clipboardData.getData("text")
        document.querySelectorAll("input").forEach((box, index) => box.value = code[index])
    }}</script>""")
    heard = await steer(page, "Tab", Paste(text="9042"))
    assert heard[0][0] == heard[-1][0] == "9042"
    assert await page.locator("input").last.input_value() == "2"
