"""HAR files. Playwright's own recorder writes secrets to disk, so the entries are built here."""

import asyncio
import base64
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from pilothouse import __version__
from pilothouse.base.concurrency import spawn
from pilothouse.base.effects import Effect
from pilothouse.base.failures import invalid
from pilothouse.browser.logs import NetworkEntry
from pilothouse.features.diagnosis import bodies, json_export
from pilothouse.features.page.observe import TAKE_OVER_GAP, observable
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Artifact, Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, Requires, verb
from pilothouse.redaction import PrivateValues, Redactor
from pilothouse.redaction.files import search_bodies

ENTRY_LIMIT = 5000
CONTENT_BYTES = 20 * 1024 * 1024
_FETCH_SECONDS = 3
_MEDIA = ("image/", "font/", "audio/", "video/")


@dataclass
class HarDetails:
    """What the browser forgets when the page moves on."""

    headers: tuple[dict[str, str], dict[str, str]] | None = None
    content: dict[str, Any] = field(default_factory=dict)
    media: bytes = b""


@dataclass
class Archive:
    content: str  # which bodies to keep
    entries: dict[NetworkEntry, HarDetails] = field(default_factory=dict)
    fetches: list[asyncio.Task[object]] = field(default_factory=list)
    gaps: set[str] = field(default_factory=set)
    room: int = CONTENT_BYTES

    def note(self, exchange: NetworkEntry) -> None:
        if exchange.ended:
            if exchange in self.entries:
                self.fetches.append(spawn(self._fetch(exchange, self.entries[exchange])))
        elif len(self.entries) < ENTRY_LIMIT:
            self.entries[exchange] = HarDetails()
        else:
            self.gaps.add(f"Requests after the first {ENTRY_LIMIT} are left out.")

    async def note_take_over(self) -> None:
        self.gaps.add(TAKE_OVER_GAP)

    async def _fetch(self, exchange: NetworkEntry, kept: HarDetails) -> None:
        try:
            if self.content != "none":
                await self._keep_body(exchange, kept)
        except bodies.NoBody as why:
            kept.content["comment"] = f"No body: {why}."
        kept.headers = await bodies.headers_of(exchange)

    async def _keep_body(self, exchange: NetworkEntry, kept: HarDetails) -> None:
        kind = bodies.media_type(exchange.response.headers if exchange.response else {})
        is_media = kind.startswith(_MEDIA) and not kind.endswith("xml")
        if is_media and self.content != "all":
            raise bodies.NoBody("images, fonts, audio and video need --content all")
        body = await bodies.received(exchange)
        kept.content["size"] = len(body)
        if len(body) > self.room:
            raise bodies.NoBody(f"the recording holds {CONTENT_BYTES:,} bytes of bodies at most")
        try:
            kept.content["text"] = bodies.as_text(body)
        except bodies.NoBody:
            if not is_media:
                raise
            kept.media = body
        self.room -= len(body)


@dataclass
class HarRecorder:
    archive: Archive | None = None


def _pairs(items: Any) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in items]


def _timings(exchange: NetworkEntry) -> dict[str, float]:
    marks = exchange.request.timing
    asked = max(0, marks["requestStart"])
    answered = max(asked, marks["responseStart"])
    spans = {"blocked": asked, "send": 0, "wait": answered - asked}
    spans["receive"] = max(0, marks["responseEnd"] - answered)
    return {name: round(span, 3) for name, span in spans.items()}


def _entry(redactor: Redactor, exchange: NetworkEntry, kept: HarDetails) -> dict[str, Any]:
    request, response = exchange.request, exchange.response
    sent, got = kept.headers or (request.headers, response.headers if response else {})
    unmeasured = {"httpVersion": "", "cookies": [], "headersSize": -1, "bodySize": -1}
    # Parameters are masked before they are taken apart, since the whole tells which are secret.
    query = redactor.text(request.url).partition("?")[2]
    asked: dict[str, Any] = {
        "method": request.method,
        "url": request.url,
        "headers": _pairs(sent.items()),
        "queryString": _pairs(parse_qsl(query, keep_blank_values=True)),
    }
    if (text := bodies.sent_text(request)) is not None:
        asked["postData"] = {"mimeType": bodies.media_type(sent), "text": text}
        if asked["postData"]["mimeType"] == "multipart/form-data":
            del asked["postData"]["text"]
            fields = parse_qsl(redactor.text(text), keep_blank_values=True)
            asked["postData"]["params"] = _pairs(fields)
    answered = {
        "status": exchange.status or 0,
        "statusText": response.status_text if response else "",
        "headers": _pairs(got.items()),
        "content": {"size": -1, "mimeType": got.get("content-type", ""), **kept.content},
        "redirectURL": got.get("location", ""),
    } | ({"_error": exchange.failure} if exchange.failure else {})
    timings = _timings(exchange)
    return {
        "time": round(sum(timings.values()), 3),
        "request": asked | unmeasured,
        "response": answered | unmeasured,
        "cache": {},
        "timings": timings,
        "_resourceType": request.resource_type,
    }


def _masked_entry(redactor: Redactor, exchange: NetworkEntry, kept: HarDetails) -> dict[str, Any]:
    entry: dict[str, Any] = json_export.redact_texts(redactor, _entry(redactor, exchange, kept))
    if kept.media:
        encoded = base64.b64encode(kept.media).decode()
        entry["response"]["content"] |= {"text": encoded, "encoding": "base64"}
    began = datetime.fromtimestamp(exchange.at, UTC).isoformat(timespec="milliseconds")
    return {"startedDateTime": began, **entry}


async def _without_secret_media(
    entries: dict[NetworkEntry, HarDetails], private: PrivateValues
) -> dict[NetworkEntry, HarDetails]:
    """A copy, so that a body which arrives during the search cannot slip in unsearched."""
    entries = {each: replace(kept, content=dict(kept.content)) for each, kept in entries.items()}
    if media := [kept for kept in entries.values() if kept.media]:
        findings = await search_bodies([kept.media for kept in media], private)
        for kept, finding in zip(media, findings, strict=True):
            if finding:
                kept.media, kept.content["comment"] = b"", f"No body: it {finding}."
    return entries


@verb(
    "network har start",
    Effect.OBSERVE,
    "Start recording the session's requests for a HAR file.",
    Flag(
        "--content",
        "Which response bodies to keep: text (the default), all or none.",
        arg_types.choice("text", "all", "none"),
        "MODE",
    ),
    requires=Requires.BROWSER,
)
async def start_har(ctx: StepContext, content: str | None) -> Outcome:
    recorder, logs = ctx.browser.fitting(HarRecorder), ctx.browser.logs
    if recorder.archive:
        raise invalid(
            "Requests are being recorded already.", json_export.stop_action("network har")
        )
    recorder.archive = archive = Archive(content or "text")
    logs.on_exchange, logs.listeners["har"] = archive.note, archive.note_take_over
    return json_export.started("network har", "requests")


@verb(
    "network har stop",
    Effect.OBSERVE,
    "Save the recorded requests as a HAR file. If that fails, the recording goes on.",
    Operand("path", arg_types.OUTPUT_FILE, optional=True),
    requires=Requires.BROWSER,
)
async def stop_har(ctx: StepContext, path: Path | None) -> Outcome:
    recorder, logs = ctx.browser.fitting(HarRecorder), ctx.browser.logs
    if not (archive := recorder.archive):
        raise invalid("No requests are being recorded. `network har start` comes first.")
    if archive.fetches:
        await asyncio.wait(archive.fetches, timeout=_FETCH_SECONDS)
    shown = observable(ctx, list(archive.entries))
    gaps, redactor = [*sorted(archive.gaps), *shown.gaps], ctx.session.redactor
    kept = await _without_secret_media(archive.entries, ctx.session.private)

    def compose() -> object:
        entries = [_masked_entry(redactor, each, kept[each]) for each in shown.entries]
        creator = {"name": "Pilothouse", "version": __version__}
        log = {"version": "1.2", "creator": creator, "entries": entries}
        return {"log": log | {"comment": " ".join(gaps)}}

    path = path or ctx.core.scratch.path("network", ".har")
    await json_export.write_json(ctx, path, compose)
    recorder.archive = logs.on_exchange = None
    del logs.listeners["har"]
    count = len(shown.entries)
    return Outcome(
        {"path": str(path), "requestCount": count, "gaps": gaps},
        "\n".join([f"Saved {path} (requests: {count})", *gaps]),
        artifacts=[Artifact(path, "har")],
    )
