"""Declares the scrolling verbs. `scroll` succeeds only if something moved."""

from pilothouse.base.effects import Effect
from pilothouse.base.failures import Category, Failure, upstream_error
from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.reaction import is_answered
from pilothouse.features.page.actions.scroll import Scroll
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, Values, verb
from pilothouse.pipeline.verbs.targets import TARGET

_MAX_PIXELS = 10**8
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_ENDS = {"top": (0, -_MAX_PIXELS), "end": (0, _MAX_PIXELS), "bottom": (0, _MAX_PIXELS)}


def _normalize(raw: Values) -> None:
    """Takes a leading selector out of `words`, and leaves the direction and any amount."""
    words = raw.pop("words") or []
    if words and words[0].lower() not in (*_DIRECTIONS, *_ENDS, "to") and not words[0].isdigit():
        raw["selector"] = words.pop(0)
    words = [word for word in words if word.lower() != "to"]
    direction = words.pop(0).lower() if words and not words[0].isdigit() else "down"
    if (
        direction not in (*_DIRECTIONS, *_ENDS)
        or len(words) > 1
        or not "".join(words or ["0"]).isdigit()
    ):
        raise ValueError("expected [CSS] up|down|left|right [PIXELS], or [CSS] to top|end")
    raw["words"] = [direction, *words]


@verb(
    "scroll",
    Effect.INTERACT,
    "Scroll up, down, left or right by some pixels (300), or `to top` or `to end`. A selector "
    "before that names a container; otherwise what is in front moves: a menu, a dialog, the main "
    "pane or the page.",
    Operand("words", optional=True, many=True),
    Flag("--selector", "Scroll this container.", arg_types.TARGET, "CSS", short="-s"),
    normalize=_normalize,
)
async def scroll(ctx: StepContext, words: list[str], selector: str | None) -> Outcome:
    direction, amount = words[0], min(int(words[1][:9]), _MAX_PIXELS) if words[1:] else 300
    x, y = _ENDS.get(direction) or (amount * axis for axis in _DIRECTIONS[direction])
    within = await ctx.find(selector) if selector else ctx.tab.frame.locator(":root").first
    scrolling = Scroll(ctx, x, y, to_end=direction in _ENDS)
    await scrolling.run(within, whole=selector is None)
    if not (moved := scrolling.moved):
        raise _did_not_move(scrolling, selector)
    text = f"Scrolled {moved.name} by {moved.moved:g} px, to x={moved.x:g} y={moved.y:g}."
    if moved.room:
        text += f" It can go {moved.room} px further."
    elif not is_answered(ctx):
        text += " That is its end for now, but the page is still loading something."
    elif scrolling.has_more:
        text += " That is its end, and the next scroll moves another pane."
    else:
        text += f" That is {'its start' if x + y < 0 else 'its end'}."
    return Outcome({"scrolled": True, "x": moved.x, "y": moved.y, "remaining": moved.room}, text)


def _did_not_move(scrolling: Scroll, selector: str | None) -> Failure:
    tried = next((each for each in scrolling.positions if each.scrolls), None)
    what = selector or (f"The open {scrolling.layer}" if scrolling.layer else "The page")
    if not tried:
        why = "it has nothing to scroll"
    elif any(each.scrolls and each.room for each in scrolling.positions):
        why = "it is held in place"
    else:
        why = "it is at that end"
    message = f"{what} did not move: {why}."
    if scrolling.layer:
        message += " To move the page behind it, close it or name `html`."
    elif scrolling.others:
        message += f" These panes can, if you name one: {', '.join(scrolling.others)}."
    place = {"x": tried.x, "y": tried.y} if tried else {"x": 0, "y": 0}
    details = {"scrollNoop": {"reason": why, **place}}
    return Failure(Category.UPSTREAM_ERROR, message, details=details)


@verb(
    "scrollintoview",
    Effect.INTERACT,
    "Scroll until an element is in view.",
    TARGET,
    aliases=("scrollinto",),
    repeatable=True,
)
async def scroll_into_view(ctx: StepContext, target: str) -> Outcome:
    locator = await ctx.find(target)
    await ctx.when_ready(locator.scroll_into_view_if_needed)
    if not await isolated_world.evaluate(locator, script("features/page/js/in-view.js")):
        raise upstream_error(f"{target} cannot be scrolled into view.")
    return Outcome({"scrolled": target}, f"{target} is in view.")
