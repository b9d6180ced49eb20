"""What a person does on the live link's page."""

from playwright.async_api import expect

from tests.harness.waiting import PATIENCE

# Rows of 50 pixels, so that a test knows where each control is.
ROWS = "<style>body{margin:0;height:3000px}body>*{display:block;height:50px;width:400px;"
ROWS += "box-sizing:border-box;margin:0;border:0}</style>"

expect.set_options(timeout=PATIENCE * 1000)


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).click()


async def take(page):
    await press(page, "Take the helm")
    await expect(page.get_by_role("status")).to_have_text("You have the helm")
    await expect(page.locator("#picture")).to_be_visible()


async def give_back(page):
    await press(page, "Give it back")
    await expect(page.get_by_role("status")).to_have_text("Agent at the helm")


async def spot(page, x, y):
    """Where a point of the agent's page is on the person's screen."""
    await expect(picture := page.locator("#picture")).to_be_visible()
    box = await picture.bounding_box()
    scale = box["width"] / 1280
    return box["x"] + x * scale, box["y"] + y * scale


async def click_row(page, row):
    await page.mouse.click(*await spot(page, 100, 50 * row + 25))


async def tap_row(page, row):
    await page.touchscreen.tap(*await spot(page, 100, 50 * row + 25))


async def middle_of(button):
    """Where a button is, once it takes taps."""
    await expect(button).to_be_enabled()
    box = await button.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
