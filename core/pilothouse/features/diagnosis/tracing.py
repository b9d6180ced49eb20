"""Records DevTools traces and profiles of one tab.

Chromium traces all its processes, and so other sessions' pages too. Only the events of the tab's
own renderers are kept. Playwright's trace format is not offered: it stores pictures, cookies and
typed text in a form that cannot be redacted.
"""

import asyncio
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import anyio
from playwright.async_api import CDPSession, Error

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Category, Failure, invalid, upstream_error
from pilothouse.base.origins import origin_of
from pilothouse.browser.tab import Tab
from pilothouse.features.diagnosis import json_export
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Artifact, ArtifactKind, Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, PageNeed, Requires, verb
from pilothouse.redaction import Redactor

BUFFER_KILOBYTES = 16 * 1024
_FLUSH_SECONDS = 20
_OFF_BY_DEFAULT = "disabled-by-default-"
# The first category's events say which renderers are the tab's.
_BASE_CATEGORIES = (f"{_OFF_BY_DEFAULT}devtools.timeline", "__metadata")
_TIMELINE = ("devtools.timeline", "blink.user_timing", "blink.console", "loading", "v8.execute")
_SAMPLES = (f"{_OFF_BY_DEFAULT}v8.cpu_profiler", f"{_OFF_BY_DEFAULT}devtools.timeline.stack")
# Other off-by-default categories hold pictures, sources or memory dumps.
_SAFE_CATEGORIES = {
    *_BASE_CATEGORIES,
    *_SAMPLES,
    f"{_OFF_BY_DEFAULT}devtools.timeline.frame",
    f"{_OFF_BY_DEFAULT}v8.compile",
}
_FRAME_EVENTS = ("TracingStartedInBrowser", "FrameCommittedInBrowser")

Event = dict[str, Any]


@dataclass
class Trace:
    """Collects the events of one trace in memory."""

    name: str  # of the verb that started it
    tab: Tab
    cdp: CDPSession
    events: list[Event] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    complete: asyncio.Event = field(default_factory=asyncio.Event)
    ending: bool = False

    async def begin(self, categories: tuple[str, ...]) -> None:
        self.cdp.on("Tracing.dataCollected", lambda chunk: self.events.extend(chunk["value"]))
        self.cdp.on("Tracing.tracingComplete", self._on_complete)
        config = {
            "includedCategories": [*_BASE_CATEGORIES, *categories],
            "excludedCategories": ["*"],
            "traceBufferSizeInKb": BUFFER_KILOBYTES,
        }
        await self.cdp.send("Tracing.start", {"traceConfig": config})

    async def end(self) -> None:
        """Ends the trace, and waits for its last events. It may be called repeatedly."""
        if not self.ending:
            self.ending = True
            await self.cdp.send("Tracing.end")
        await self.complete.wait()

    async def end_for_take_over(self) -> None:
        """Ends the trace before a person types, since it holds every key event and its time."""
        if not self.ending:
            self.gaps.append("It ended early, when a person took the helm.")
        with anyio.move_on_after(_FLUSH_SECONDS), suppress(Error):
            await self.end()

    def _on_complete(self, event: dict[str, Any]) -> None:
        if event["dataLossOccurred"]:
            self.gaps.append("The browser's buffer filled up, so events are missing.")
        self.complete.set()


@dataclass
class Tracer:
    """Holds a browser's trace, while one is under way."""

    trace: Trace | None = None


def _parse_categories(text: str, _: Path) -> tuple[str, ...]:
    names = tuple(name.strip() for name in text.split(","))
    for name in names:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise ValueError(f"{name!r} is not a category's name")
        if name.startswith(_OFF_BY_DEFAULT) and name not in _SAFE_CATEGORIES:
            raise ValueError(f"{name} is not offered, since its events may defeat redaction")
    return names


async def _start(ctx: StepContext, name: str, categories: tuple[str, ...]) -> Outcome:
    tracer = ctx.browser.state_for(Tracer)
    if running := tracer.trace:
        raise invalid(f"`{running.name}` is recording.", json_export.stop_action(running.name))
    trace = Trace(name, ctx.tab, await ctx.browser.context.new_cdp_session(ctx.page))
    # Shielded, or a take-over at this moment would leave a trace that nothing can end.
    with anyio.fail_after(_FLUSH_SECONDS, shield=True):
        try:
            await trace.begin(categories)
        except Error:
            await trace.cdp.detach()
            raise upstream_error(
                "Chromium did not start the trace. It runs one at a time, and another session "
                "that shares it may be recording. Try again later."
            ) from None
        tracer.trace, ctx.browser.logs.listeners["trace"] = trace, trace.end_for_take_over
    return json_export.started(name, f"tab {trace.tab.id}")


async def _stop(ctx: StepContext, kind: ArtifactKind, path: Path | None) -> Outcome:
    """Ends the trace, checks that the agent may observe each page in it, and saves it."""
    trace = ctx.browser.state_for(Tracer).trace
    if trace is None:
        raise invalid("Nothing is being traced. `trace start` or `profiler start` comes first.")
    if trace.tab.page.is_closed() and not trace.complete.is_set():
        await _discard(ctx, trace)
        raise Failure(Category.TAB_GONE, f"Tab {trace.tab.id} closed, and its trace is lost.")
    await trace.end()
    frames = [frame for event in trace.events for frame in _frames(event)]
    try:
        for url in {frame["url"] for frame in frames if "parent" not in frame}:
            ctx.require(Permission(Effect.OBSERVE, origin_of(url)))
    except Failure:
        await _discard(ctx, trace)
        raise
    renderers = {frame.get("processId") for frame in frames}
    own_events = [e for e in trace.events if e["pid"] in renderers or e["name"] in _FRAME_EVENTS]
    path = path or ctx.core.temp_files.path(kind, ".json")
    redactor = ctx.session.redactor
    await json_export.write_json(
        ctx,
        path,
        lambda: {"traceEvents": _mask_events(redactor, own_events), "metadata": {"version": 1}},
    )
    await _discard(ctx, trace)
    return Outcome(
        {"path": str(path), "eventCount": len(own_events), "gaps": trace.gaps},
        "\n".join([f"Saved {path} (events: {len(own_events)})", *trace.gaps]),
        artifacts=[Artifact(path, kind)],
    )


async def _discard(ctx: StepContext, trace: Trace) -> None:
    ctx.browser.state_for(Tracer).trace = None
    del ctx.browser.logs.listeners["trace"]
    with anyio.move_on_after(1), suppress(Error):  # a busy page does not answer
        await trace.cdp.detach()


def _frames(event: Event) -> list[dict[str, Any]]:
    """Returns the frames that one of the browser's own frame events describes."""
    # A page can give its own marks any name, but not this category.
    if event["name"] not in _FRAME_EVENTS or event["cat"] != _BASE_CATEGORIES[0]:
        return []
    data = event["args"]["data"]
    return list(data.get("frames", [data]))


def _mask_events(redactor: Redactor, events: list[Event]) -> list[Event]:
    @cache  # most events repeat another's name and arguments
    def mask(serialized: str) -> Any:
        return json_export.redact_texts(redactor, json.loads(serialized))

    return [
        event | {key: mask(json.dumps(event[key])) for key in ("name", "args") if key in event}
        for event in events
    ]


_PATH = Operand("path", arg_types.OUTPUT_FILE, optional=True)


@verb(
    "trace start",
    Effect.OBSERVE,
    "Start a DevTools timeline of the active tab.",
    page=PageNeed.NONE,
)
async def start_trace(ctx: StepContext) -> Outcome:
    return await _start(ctx, "trace", _TIMELINE)


@verb("trace stop", Effect.OBSERVE, "Save the timeline as JSON.", _PATH, requires=Requires.BROWSER)
async def stop_trace(ctx: StepContext, path: Path | None) -> Outcome:
    return await _stop(ctx, "trace", path)


@verb(
    "profiler start",
    Effect.OBSERVE,
    "Start a DevTools timeline of the active tab, with samples of its JavaScript.",
    Flag(
        "--categories",
        "These trace categories instead.",
        arg_types.ArgType(_parse_categories),
        "LIST",
    ),
    page=PageNeed.NONE,
)
async def start_profiler(ctx: StepContext, categories: tuple[str, ...] | None) -> Outcome:
    return await _start(ctx, "profiler", categories or (*_TIMELINE, *_SAMPLES, "v8"))


@verb(
    "profiler stop", Effect.OBSERVE, "Save the profile as JSON.", _PATH, requires=Requires.BROWSER
)
async def stop_profiler(ctx: StepContext, path: Path | None) -> Outcome:
    return await _stop(ctx, "profile", path)
