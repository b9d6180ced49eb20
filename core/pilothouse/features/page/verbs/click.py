"""Declares the verbs that click and hover over an element."""

from playwright.async_api import Locator

from pilothouse.base.effects import Effect
from pilothouse.base.failures import upstream_error
from pilothouse.features.healing.intent_verb import intent_verb
from pilothouse.features.page.actions import click as clicking
from pilothouse.features.page.verbs.tabs import new_tab as open_tab
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Sends, verb
from pilothouse.pipeline.verbs.targets import TARGET, name_of


@intent_verb(
    "click",
    "Click an element. It fails if the click cannot reach it, and says so if nothing changed.",
    Flag("--new-tab", "Open the link in a new tab."),
    sends=Sends.CLICK,
)
async def click(ctx: StepContext, target: str | Locator, new_tab: bool = False) -> Outcome:
    name = name_of(target)
    if new_tab:
        url = await (await ctx.find(target)).evaluate("link => link.closest('a[href]')?.href")
        if not str(url).startswith(("http:", "https:")):
            raise upstream_error(f"{name} is not a link to a web page.")
        opened = await open_tab(ctx, arg_types.PAGE_URL.read(url, ctx.folder))
        opened.data["clicked"] = name
        return opened
    outcome = Outcome({"clicked": name}, f"Clicked {name}.")
    await clicking.click(ctx, target, outcome)
    return outcome


@verb("dblclick", Effect.INTERACT, "Double-click an element.", TARGET, sends=Sends.CLICK)
async def double_click(ctx: StepContext, target: str) -> Outcome:
    outcome = Outcome({"clicked": target}, f"Double-clicked {target}.")
    await clicking.click(ctx, target, outcome, count=2)
    return outcome


@intent_verb("hover", "Move the mouse over an element.", repeatable=True)
async def hover(ctx: StepContext, target: str | Locator) -> Outcome:
    await (await ctx.find(target)).hover(timeout=ctx.time_to_act())
    return Outcome({"hovered": name_of(target)}, f"The mouse is over {name_of(target)}.")
