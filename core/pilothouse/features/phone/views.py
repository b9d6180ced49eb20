"""Builds what the phone page shows of the queue and of one request."""

import re

from rich.filesize import decimal

from pilothouse.base.origins import host_of, is_site, origin_of
from pilothouse.features.phone.devices import Device
from pilothouse.features.phone.messages import (
    AgentSummary,
    QueueState,
    RequestSummary,
    RequestView,
)
from pilothouse.pipeline.core import Core
from pilothouse.protocol import request_words as words
from pilothouse.protocol.request_words import Part, RequestFact
from pilothouse.protocol.state import RequestInfo

_LONGEST_PREVIEW = 160
_BEYOND_ASCII = re.compile(r"[^ -~]")
# Emoji, French and Persian need these, and they can neither hide words nor reorder them.
_PART_OF_PROSE = "\ufe0f\u200c\u200d\u00a0\u202f"


def listed_agents(core: Core) -> set[str]:
    """Names the agents that have a session in use or a request, or are paused."""
    names = {each.agent for each in core.sessions.all.values() if each.browser or each.calls}
    names |= {request.info.agent for request in core.requests.pending.values()}
    return names | set(core.helm.pauses.agents)


def queue_state(core: Core, device: Device) -> QueueState:
    """Lists the waiting requests, and the agents that can be paused or resumed."""
    pauses = core.helm.pauses
    return QueueState(
        device=device.name,
        requests=[_summary(each.info) for each in core.requests.pending.values()],
        agents=[
            AgentSummary(id=name, name=_text(name), paused=name in pauses.agents)
            for name in sorted(listed_agents(core))
        ],
        all_paused=pauses.everyone,
    )


def request_view(request: RequestInfo) -> RequestView:
    """Describes a request by the same facts and the same body as the console does."""
    facts, body = words.facts_of(request), words.body_of(request)
    if request.denied_body is not None and not request.commit:
        facts.append(
            RequestFact("diff", [("Differs from the source that was denied last.", "muted")])
        )
    claims = (("goal", request.goal), ("reason", request.reason))
    lines = [] if body is None else words.LINE_BREAK.split(body)
    if len(lines) > 1 and not lines[-1]:
        lines.pop()
    footnote = words.commit_state(request.commit) if request.commit else ""
    if words.is_hashed(request):
        footnote = f"{decimal(request.size)} · sha256 {request.sha256}"
    return RequestView(
        summary=_summary(request),
        kind=request.kind,
        agent=request.agent,
        place=_text(" · ".join(filter(None, (request.session, request.folder)))),
        claims=[RequestFact(label, _prose(text)) for label, text in claims if text],
        has_page=bool(request.page_url),
        facts=[
            RequestFact(
                fact.label, _marked([(fact.field and f"{fact.field}: ", "muted"), *fact.parts])
            )
            for fact in facts
        ],
        lines=[_body_line(request, line) for line in lines],
        is_code=request.kind == "approval",
        choices=[(choice, _prose(choice)) for choice in request.choices],
        footnote=footnote,
    )


def _body_line(request: RequestInfo, line: str) -> list[Part]:
    if request.kind != "approval":
        return _prose(line)
    return _marked(words.url_parts(line)) if request.language == "url" else _text(line)


def _summary(request: RequestInfo) -> RequestSummary:
    url = request.body if request.language == "url" else request.page_url
    commit = request.commit
    preview = " · ".join([commit.control, *commit.context]) if commit else request.body
    return RequestSummary(
        id=request.id,
        kind=words.REQUEST_KINDS[request.kind],
        title=_text(request.title),
        preview=_prose(" ".join(words.LINE_BREAK.sub("↵ ", preview[:_LONGEST_PREVIEW]).split())),
        agent=_text(request.agent),
        site=host_of(url) if is_site(origin_of(url)) else "",
        expires_at=request.expires_at,
    )


def _text(text: str) -> list[Part]:
    return _marked([(text, "plain")])


def _prose(text: str) -> list[Part]:
    return _marked([(text, "plain")], spared=_PART_OF_PROSE)


def _marked(parts: list[Part], spared: str = "") -> list[Part]:
    """Puts a marker in place of each character that could hide or reorder something."""
    shown: list[Part] = []
    for text, tone in parts:
        start = 0
        for found in _BEYOND_ASCII.finditer(text):
            if found[0] not in spared and (marker := words.marker(found[0])):
                shown += [(text[start : found.start()], tone), marker]
                start = found.end()
        shown.append((text[start:], tone))
    return [part for part in shown if part[0]]
