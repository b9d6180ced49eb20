"""Getting hold of a form control before an action, and finding it again afterwards."""

from playwright.async_api import ElementHandle, Error, JSHandle, Locator
from playwright.async_api import TimeoutError as PlaywrightTimeout

from pilothouse.browser import errors
from pilothouse.browser.scripts import script
from pilothouse.commands.reaction import next_frame, settle
from pilothouse.commands.stage import Stage
from pilothouse.failures import REFRESH_REFS, refused


async def reach(stage: Stage, target: str | Locator) -> Locator:
    """A list may give a row to another record during a scroll or a wait, so a ref is read again."""
    locator = await stage.find(target)
    if not stage.is_bound(target) or await locator.evaluate(script("bring-to-hand")):
        return locator
    control = stage.handles.hold(await locator.element_handle())
    try:
        await control.wait_for_element_state("enabled", timeout=stage.time_to_act())
    except PlaywrightTimeout:
        raise refused("Nothing was done: it is disabled.", REFRESH_REFS) from None
    await next_frame(control)
    return await stage.find(target)


async def follow(stage: Stage, control: Locator | ElementHandle) -> JSHandle:
    if isinstance(control, ElementHandle):
        followed = await control.evaluate_handle(script("follow"))
    else:
        followed = await control.evaluate_handle(script("follow"), timeout=stage.time_to_act())
    return stage.handles.hold(followed)


async def settled(stage: Stage, followed: JSHandle) -> ElementHandle | None:
    """The control once the page has reacted. None if it has gone, as a code field does."""
    try:
        if stage.tab.loading:
            return None
        await settle(stage, followed)
        return stage.handles.hold(await followed.evaluate_handle("find => find()")).as_element()
    except Error as error:
        if errors.is_navigation(error):
            return None
        raise


async def take_focus(stage: Stage, locator: Locator, name: str) -> JSHandle:
    """Keys go wherever the focus is, so none is sent until it is known to be here.

    Gives the control, followed.
    """
    for last_try in (False, True):
        await locator.focus(timeout=stage.time_to_act())
        followed = await follow(stage, locator)
        if await followed.evaluate(
            f"find => Boolean(find() && ({script('field')})(find()).focused)"
        ):
            return followed
        if not last_try:  # this waits, and names the obstacle
            await locator.click(trial=True, timeout=stage.time_to_act())
    raise refused(f"Nothing was done: {name} does not take or keep the focus.", REFRESH_REFS)
