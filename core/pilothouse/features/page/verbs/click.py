"""Declares the verbs that click and hover over an element."""

import re
from pathlib import Path

from playwright.async_api import Locator

from pilothouse.base.effects import Effect
from pilothouse.base.failures import upstream_error
from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script
from pilothouse.features.healing.intent_verb import find_target, intent_verb
from pilothouse.features.page.actions import click as clicking
from pilothouse.features.page.actions.aim import Point, aim_at
from pilothouse.features.page.actions.click import Button, ClickOptions
from pilothouse.features.page.actions.reaction import await_hover_delay, reacting
from pilothouse.features.page.verbs.tabs import new_tab as open_tab
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Flag, Sends, Values, verb
from pilothouse.pipeline.verbs.targets import TARGET, name_of
from pilothouse.sessions.session import Session

_KEYS = {
    **{key.lower(): key for key in ("Alt", "Control", "Meta", "Shift", "ControlOrMeta")},
    "option": "Alt",
    "ctrl": "Control",
    "cmd": "Meta",
    "command": "Meta",
}


def _parse_modifiers(text: str, _: Path) -> tuple[str, ...]:
    names = re.split(r"\s*[,+]\s*", text.strip().lower())
    if not _KEYS.keys() >= set(names):
        raise ValueError(f"expected Alt, Control, Meta or Shift, joined by commas, not {text!r}")
    return tuple(dict.fromkeys(_KEYS[name] for name in names))


def _parse_position(text: str, _: Path) -> Point:
    if not (found := re.fullmatch(r"\s*(\d{1,7}(?:\.\d+)?)\s*,\s*(\d{1,7}(?:\.\d+)?)\s*", text)):
        raise ValueError(f"expected two numbers from 0 up, such as 20,10, not {text!r}")
    return float(found[1]), float(found[2])


BUTTON = Flag(
    "--button",
    "left (the default), right or middle.",
    arg_types.choice("left", "right", "middle"),
    "BUTTON",
)
MODIFIERS = Flag(
    "--modifiers",
    "Keys to hold, such as Shift or Control,Alt.",
    arg_types.ArgType(_parse_modifiers),
    "KEYS",
)
POSITION = Flag(
    "--position",
    "The point, in pixels from the element's top left corner.",
    arg_types.ArgType(_parse_position),
    "X,Y",
)


def input_of(values: Values) -> Sends:
    """Serves as `Verb.sends`. The right button follows no link and sends no form."""
    return Sends.CHOICE if values["button"] == "right" else Sends.CLICK


async def control_under(element: Locator | None, position: Point | None) -> Locator | None:
    """Returns the control that a click at this point of the element presses, for a prompt."""
    if not (element and position and await element.count() == 1):
        return element
    control = await isolated_world.evaluate_handle(
        element, script("features/page/js/aim.js", "controlAt"), position
    )
    try:
        return await control.locator()
    finally:
        await control.dispose()


async def _find_targets(core: Core, session: Session, step: Step) -> list[Locator | None]:
    return [await control_under(await find_target(core, session, step), step.values["position"])]


def _normalize(raw: Values) -> None:
    if raw["new_tab"] and (raw["button"] or raw["modifiers"] or raw["position"]):
        raise ValueError(
            "--new-tab sends no click, so it takes no --button, --modifiers or --position"
        )


@intent_verb(
    "click",
    "Click an element. It fails if the click cannot reach it, and says so if nothing changed.",
    Flag("--new-tab", "Open the link in a new tab."),
    BUTTON,
    MODIFIERS,
    POSITION,
    normalize=_normalize,
    find_targets=_find_targets,
    sends=input_of,
)
async def click(
    ctx: StepContext,
    target: str | Locator,
    new_tab: bool = False,
    button: Button | None = None,
    modifiers: tuple[str, ...] | None = None,
    position: Point | None = None,
) -> Outcome:
    name = name_of(target)
    if new_tab:
        address = "link => link.closest('a[href], area[href]')?.href"
        url = await isolated_world.evaluate(await ctx.find(target), address)
        if not str(url).startswith(("http:", "https:")):
            raise upstream_error(f"{name} is not a link to a web page.")
        opened = await open_tab(ctx, arg_types.PAGE_URL.read(url, ctx.folder))
        opened.data["clicked"] = name
        return opened
    options = ClickOptions(1, button or "left", modifiers or (), position)
    did = "Clicked" if options.button == "left" else f"{options.button.title()}-clicked"
    outcome = Outcome({"clicked": name}, f"{did} {name}.")
    await clicking.click(ctx, target, outcome, options)
    return outcome


@verb(
    "dblclick",
    Effect.INTERACT,
    "Double-click an element.",
    TARGET,
    MODIFIERS,
    POSITION,
    find_targets=_find_targets,
    sends=Sends.CLICK,
)
async def double_click(
    ctx: StepContext, target: str, modifiers: tuple[str, ...] | None, position: Point | None
) -> Outcome:
    outcome = Outcome({"clicked": target}, f"Double-clicked {target}.")
    await clicking.click(ctx, target, outcome, ClickOptions(2, "left", modifiers or (), position))
    return outcome


@intent_verb("hover", "Move the mouse over an element.", POSITION, repeatable=True)
async def hover(ctx: StepContext, target: str | Locator, position: Point | None = None) -> Outcome:
    aim = await aim_at(ctx, target, position, hovers=True)
    outcome = Outcome({"hovered": name_of(target)}, f"The mouse is over {name_of(target)}.")
    async with reacting(ctx, outcome):
        await aim.move_mouse()
        await await_hover_delay(aim.handle)
    return outcome
