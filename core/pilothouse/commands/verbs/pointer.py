"""What is done with the mouse."""

from playwright.async_api import Locator

from pilothouse.commands import clicking, kinds
from pilothouse.commands.intents import aimed_verb
from pilothouse.commands.outcome import Outcome
from pilothouse.commands.stage import Stage
from pilothouse.commands.table import Flag, verb
from pilothouse.commands.targets import TARGET, name_of
from pilothouse.commands.verbs.tabs import new_tab as open_tab
from pilothouse.effects import Effect
from pilothouse.failures import refused


@aimed_verb(
    "click",
    "Click an element. It fails if the click cannot reach it, and says so if nothing changed.",
    Flag("--new-tab", "Open the link in a new tab."),
)
async def click(stage: Stage, target: str | Locator, new_tab: bool = False) -> Outcome:
    name = name_of(target)
    if new_tab:
        url = await (await stage.find(target)).evaluate("link => link.closest('a[href]')?.href")
        if not str(url).startswith(("http:", "https:")):
            raise refused(f"{name} is not a link to a web page.")
        opened = await open_tab(stage, kinds.PAGE_URL.read(url, stage.folder))
        opened.data["clicked"] = name
        return opened
    outcome = Outcome({"clicked": name}, f"Clicked {name}.")
    await clicking.click(stage, target, outcome)
    return outcome


@verb("dblclick", Effect.INTERACT, "Double-click an element.", TARGET)
async def double_click(stage: Stage, target: str) -> Outcome:
    outcome = Outcome({"clicked": target}, f"Double-clicked {target}.")
    await clicking.click(stage, target, outcome, count=2)
    return outcome


@aimed_verb("hover", "Move the mouse over an element.", repeatable=True)
async def hover(stage: Stage, target: str | Locator) -> Outcome:
    await (await stage.find(target)).hover(timeout=stage.time_to_act())
    return Outcome({"hovered": name_of(target)}, f"The mouse is over {name_of(target)}.")
