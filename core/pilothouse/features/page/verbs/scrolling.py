"""Declares the scrolling verbs. `scroll` succeeds only if something moved."""

from pilothouse.base.effects import Effect
from pilothouse.base.failures import Category, Failure, upstream_error
from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.reaction import settle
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
    "before that names a container; otherwise the page or its main pane moves.",
    Operand("words", optional=True, many=True),
    Flag("--selector", "Scroll this container.", arg_types.TARGET, "CSS", short="-s"),
    normalize=_normalize,
)
async def scroll(ctx: StepContext, words: list[str], selector: str | None) -> Outcome:
    direction, amount = words[0], min(int(words[1][:9]), _MAX_PIXELS) if words[1:] else 300
    x, y = _ENDS.get(direction) or (amount * axis for axis in _DIRECTIONS[direction])
    within = await ctx.find(selector) if selector else ctx.tab.frame.locator(":root").first
    measure = await isolated_world.evaluate_handle(
        within, script("features/page/js/scroll.js"), [x, y, selector is None]
    )
    await settle(ctx, ctx.handles.hold(measure))
    moved = await measure.evaluate("measure => measure()")
    if not (moved["dx"] or moved["dy"]):
        why = (
            "it is at that end, or held in place"
            if moved["scrollable"]
            else "it has nothing to scroll"
        )
        raise Failure(
            Category.UPSTREAM_ERROR,
            f"{selector or 'The page'} did not move: {why}.",
            details={"scrollNoop": {"reason": why, "x": moved["x"], "y": moved["y"]}},
        )
    distance = abs(moved["dx"] or moved["dy"])
    text = f"Scrolled {moved['what']} by {distance:g} px, to x={moved['x']:g} y={moved['y']:g}."
    return Outcome({"scrolled": True, "x": moved["x"], "y": moved["y"]}, text)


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
    await locator.scroll_into_view_if_needed(timeout=ctx.time_to_act())
    if not await locator.evaluate(script("features/page/js/in-view.js")):
        raise upstream_error(f"{target} cannot be scrolled into view.")
    return Outcome({"scrolled": target}, f"{target} is in view.")
