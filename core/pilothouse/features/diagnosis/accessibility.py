"""Audits the page and its frames with axe-core, which comes from a package and not the web."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import anyio
from playwright.async_api import Error, Frame

from pilothouse.base.effects import Effect
from pilothouse.base.failures import invalid
from pilothouse.browser import isolated_world
from pilothouse.browser.handles import Handles
from pilothouse.browser.isolated_world import IsolatedHandle, evaluate_isolated
from pilothouse.browser.scripts import call_script
from pilothouse.features.page.observe import open_to_observe, requires_for_url
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, verb

_NODES_IN_TEXT = 3
_FRAME_SECONDS = 10
_TAGS = arg_types.ArgType(lambda text, _: [tag.strip() for tag in text.split(",")])


@cache
def _with_axe(path: str) -> str:
    """Returns an expression that calls a script with a function which loads axe-core."""
    source = (files("axe_playwright_python") / "axe.min.js").read_text("utf-8")
    # The last parameters hide elements with those ids, which are globals, from axe.
    load = f"(setTimeout, define, module, exports) => {{{source}\nreturn window.axe}}"
    return call_script(path, load)


@dataclass
class Audit:
    """Collects axe-core's partial results, frame by frame."""

    options: dict[str, Any]
    handles: Handles
    partials: list[str] = field(default_factory=list)  # a frame's, then its children's

    async def load_axe(self, frame: Frame) -> IsolatedHandle:
        return self.handles.hold(
            await isolated_world.evaluate_handle(
                frame, f"() => {_with_axe('features/diagnosis/js/axe-audit.js')}"
            )
        )

    async def run(self, axe: IsolatedHandle, context: Any) -> None:
        """Audits one frame and then those in it. A frame that does not answer is left as "null"."""
        inner = await axe.evaluate("(axe, context) => axe.frames(context)", context)
        run = f"(axe, context) => axe.run(context, {json.dumps(self.options)})"
        self.partials.append(await axe.evaluate(run, context))
        for each in inner:
            done = len(self.partials)
            with anyio.move_on_after(_FRAME_SECONDS), suppress(Error):
                find = "(axe, selector) => axe.element(selector)"
                found = await axe.evaluate_handle(find, each["frameSelector"])
                frame = await self.handles.hold(found).content_frame()
                if frame and frame.url:  # a frame that has not loaded yet never answers
                    await self.run(await self.load_axe(frame), each["frameContext"])
                    continue
            self.partials[done:] = ["null"]


@verb(
    "a11y",
    Effect.OBSERVE,
    "Audit the page's accessibility with axe-core, after opening URL if one is given.",
    Operand("url", arg_types.PAGE_URL, optional=True),
    Flag("--tags", "Only rules with these tags, such as wcag2a,wcag2aa.", _TAGS, "TAGS"),
    Flag("--selector", "Only this element.", arg_types.TARGET, "CSS", short="-s"),
    requires=requires_for_url,
    repeatable=True,
)
async def a11y(
    ctx: StepContext, url: str | None, tags: list[str] | None, selector: str | None
) -> Outcome:
    await open_to_observe(ctx, url)
    # With preload, axe would fetch style sheets.
    options: dict[str, Any] = {"preload": False, "resultTypes": ["violations", "incomplete"]}
    audit, frame, scope = Audit(options, ctx.handles), ctx.tab.frame, None
    if selector:
        scope = ctx.handles.hold(await isolated_world.evaluate_handle(await ctx.find(selector)))
        frame = scope.frame or frame
    axe = await audit.load_axe(frame)
    if tags:
        known = await axe.evaluate("axe => axe.tags()")
        if unknown := [tag for tag in tags if tag not in known]:
            raise invalid(f"No rule has the tag {unknown[0]!r}. Try wcag2a or best-practice.")
        options["runOnly"] = {"type": "tag", "values": tags}
    await audit.run(axe, scope)
    parts = {"partials": audit.partials, "options": options}
    report = await evaluate_isolated(
        ctx.tab, ctx.tab.target_id, _with_axe("features/diagnosis/js/axe-report.js"), parts
    )
    data = {"url": frame.url, **report, "skippedFrames": audit.partials.count("null")}
    return Outcome(data, _format_report(data))


def _format_report(data: dict[str, Any]) -> str:
    counts = "{violations} violated, {incomplete} to check by eye, {passes} passed."
    lines = [f"Rules of axe-core {data['axeVersion']}: {counts.format(**data['counts'])}"]
    if data["skippedFrames"]:
        lines.append(f"Frames that could not be audited: {data['skippedFrames']}")
    for kind in ("violations", "incomplete"):
        for rule in data[kind]:
            grade = rule["impact"] if kind == "violations" else "check"
            lines.append(f"[{grade}] {rule['id']}: {rule['help']} (elements: {rule['nodeCount']})")
            lines += [f"  {_path(node['target'])}" for node in rule["nodes"][:_NODES_IN_TEXT]]
    return "\n".join(lines)


def _path(target: list[Any] | str) -> str:
    return target if isinstance(target, str) else " >> ".join(map(_path, target))
