"""Keeps the requests that wait for a person: approvals, hand-offs and questions."""

import hashlib
import secrets
import time
from dataclasses import dataclass, field
from typing import Literal

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import policy_blocked
from pilothouse.base.text import encodable
from pilothouse.config.reloader import LiveConfig
from pilothouse.protocol.state import CommitInfo, FileInfo, RequestInfo, ScriptMentions
from pilothouse.protocol.timeline import Change, Facts
from pilothouse.redaction import MASK, Redactor
from pilothouse.redaction.excerpts import excerpt
from pilothouse.redaction.link_keys import mask_link_keys
from pilothouse.sessions.grants import describe_grant
from pilothouse.sessions.journal_masks import JournalMasks
from pilothouse.storage.journal import DETAIL_LIMIT, Journal

PENDING_PER_AGENT = 20
_LONGEST_ADDRESS = 8000
_LONGEST_CONTROL = 200
_ENDINGS_KEPT = 500
_ENDINGS = {
    "approved": "That request has already been approved, by {by}.",
    "answered": "That request has already been answered, by {by}.",
    "done": "That request has already been completed, by {by}.",
    "denied": "That request has already been denied, by {by}.",
    "failed": "That request has already been denied, by {by}.",
    "withdrawn": "That request has already been withdrawn. {why}",
    "expired": "That request has already expired: nobody answered in time.",
}

Language = Literal["javascript", "url", "text"]
RequestState = Literal[
    "pending", "approved", "answered", "done", "denied", "failed", "withdrawn", "expired"
]
Answerer = Literal["operator", "link", "agent"]  # a live link's holder may be anybody


@dataclass(frozen=True)
class RequestDraft:
    """Describes what an agent wants of the operator.

    `OperatorRequests.open` masks the page's text.
    """

    kind: Literal["approval", "handoff", "question"]
    title: str
    body: str
    language: Language = "text"
    needs: frozenset[Permission] = frozenset()
    choices: tuple[str, ...] = ()
    page_title: str = ""
    page_url: str = ""
    controls: tuple[str, ...] = ()
    files: tuple[FileInfo, ...] = ()
    changes: tuple[str, ...] = ()  # since the last prompt of the same call
    commit: CommitInfo | None = None  # already masked
    change: Change | None = None  # what a commit that has not begun would send; already masked
    mentions: ScriptMentions | None = None
    expires_at: float | None = None  # of the request that this one replaces


@dataclass(eq=False)
class OperatorRequest:
    """Tracks one request and its answer. `info` is what consoles are sent."""

    info: RequestInfo
    needs: frozenset[Permission]
    entry: int  # its row in the journal
    asked_in: int | None  # the row of its call or step
    detail: str = field(repr=False)  # the journal's redacted copy
    redactor: Redactor = field(repr=False)  # its session's, for the answer
    change: Change | None = field(repr=False)  # see `RequestDraft`
    state: RequestState = "pending"
    words: str = ""  # the operator's reason or answer
    settled_at: float = 0
    answerer: Answerer | None = None
    by: str = ""  # who answered, and from where
    # When a held commit's control was last seen in its box. None: it has left it since the prompt.
    control_seen_at: float | None = 0

    @property
    def has_lost_mark(self) -> bool:
        return self.control_seen_at is None

    @property
    def pending(self) -> bool:
        return self.state == "pending"

    @property
    def granted(self) -> bool:
        return self.state in ("approved", "answered", "done")


class OperatorRequests:
    """Opens and settles requests, and journals both."""

    def __init__(self, config: LiveConfig, journal: Journal, changes: ChangeSignal) -> None:
        self.pending: dict[str, OperatorRequest] = {}
        self.journal_masks = JournalMasks()
        journal.mask = self.journal_masks.mask
        self._config = config
        self._journal = journal
        self._changes = changes
        self._denied_source: dict[str, str] = {}
        self._endings: dict[str, str] = {}

    def open(
        self,
        draft: RequestDraft,
        agent: str,
        session: str,
        redactor: Redactor,
        parent: int | None = None,
        asked_in: int | None = None,
    ) -> OperatorRequest:
        """Journals a request and shows it to consoles. Raises if the agent has too many pending.

        `parent` is the journal row of the script or task that asks, and `asked_in` the row of the
        call or step. The prompt has that row's folder, goal and reason.
        """
        if sum(t.info.agent == agent for t in self.pending.values()) >= PENDING_PER_AGENT:
            raise policy_blocked(
                f"You already have {PENDING_PER_AGENT} requests waiting for the operator. "
                "Wait for them with `confirm ID`, or withdraw some with `deny ID`."
            )
        now, body = time.time(), mask_link_keys(encodable(draft.body))
        denied = self._denied_source.get(agent) if draft.language == "javascript" else None
        encoded = body.encode()
        size, sha256 = len(encoded), hashlib.sha256(encoded).hexdigest()
        if len(draft.files) == 1:
            size, sha256 = draft.files[0].size, draft.files[0].sha256
        lifetime = self._config.settings.policy.expire_seconds
        row = (self._journal.get(asked_in) if asked_in else None) or Facts()
        info = RequestInfo(
            id=f"c_{secrets.token_hex(4)}",
            kind=draft.kind,
            agent=agent,
            session=session,
            title=draft.title,
            body=body,
            language=draft.language,
            needs=[
                mask_link_keys(encodable(str(permission))) for permission in sorted(draft.needs)
            ],
            effects=[mask_link_keys(encodable(each.in_words)) for each in sorted(draft.needs)],
            folder=row.folder,
            goal=row.goal,
            reason=row.reason,
            mentions=draft.mentions,
            page_title=excerpt(redactor, draft.page_title, _LONGEST_ADDRESS, from_page=True),
            page_url=excerpt(redactor, draft.page_url, _LONGEST_ADDRESS),
            controls=[excerpt(redactor, each, _LONGEST_CONTROL) for each in draft.controls],
            files=[
                file.model_copy(update={"path": encodable(redactor.text(file.path))})
                for file in draft.files
            ],
            changes=list(draft.changes),
            size=size,
            sha256=sha256,
            denied_body=denied if denied != body else None,
            grant=(grant := encodable(describe_grant(draft.needs))),
            sites=sorted({p.origin for p in draft.needs if grant and p.effect is Effect.COMMIT}),
            commit=draft.commit,
            choices=[encodable(choice) for choice in draft.choices],
            created_at=now,
            expires_at=draft.expires_at or now + lifetime,
        )
        shown = excerpt(redactor, body, DETAIL_LIMIT)
        facts = [f"Request {info.id}, sha256 {info.sha256}", *info.changes, *info.effects]
        facts += [f"{file.path}: {file.size} bytes, sha256 {file.sha256}" for file in info.files]
        detail = "\n".join([*facts, *info.controls, shown])
        summary = f"{info.title}: {' '.join(shown[:400].split())}"
        entry = self._journal.add(
            "request",
            agent,
            session,
            summary,
            "pending",
            detail=detail,
            parent=parent,
            asked_in=asked_in,
            must_succeed=True,
        )
        request = self.pending[info.id] = OperatorRequest(
            info, draft.needs, entry, asked_in, detail, redactor, draft.change
        )
        self._show_change(request, "held")
        self._changes.notify()
        return request

    def settle(
        self,
        request: OperatorRequest,
        state: RequestState,
        words: str = "",
        by: str | None = None,
        answerer: Answerer = "operator",
    ) -> None:
        """Ends a pending request in this state. The first answer wins, and later ones are ignored.

        The answer is journaled before it counts, so a crash cannot lose it. On a full disk, only an
        approval fails.
        """
        if not request.pending:
            return
        if private := state == "answered" and words not in request.info.choices:
            self.journal_masks.add_answer(request.info.agent, words)
        said = MASK if private else excerpt(request.redactor, words, DETAIL_LIMIT)
        detail = f"{said}\n{request.detail}".strip()
        self._journal.update(
            request.entry, state, detail=detail, said=said, by=by, must_succeed=state == "approved"
        )
        request.state, request.words, request.settled_at = state, words, time.time()
        request.answerer, request.by = answerer if by else None, by or ""
        del self.pending[request.info.id]
        self._endings[request.info.id] = _ENDINGS[state].format(by=by or "the hub", why=said)
        if len(self._endings) > _ENDINGS_KEPT:
            del self._endings[next(iter(self._endings))]
        self._show_change(request, None if request.granted else "stopped")
        if request.info.language == "javascript" and state == "denied":
            self._denied_source[request.info.agent] = request.info.body
        elif request.info.language == "javascript" and state == "approved":
            self._denied_source.pop(request.info.agent, None)
        self._changes.notify()

    def _show_change(
        self, request: OperatorRequest, status: Literal["held", "stopped"] | None
    ) -> None:
        """Shows in a step's row what its control would send, until it sends something."""
        if request.asked_in and request.change:
            changes = [request.change.model_copy(update={"status": status})] if status else []
            self._journal.amend(request.asked_in, changes=changes)

    def ending_of(self, id: str) -> str:
        """Says how a request that is no longer pending has ended, and who answered it."""
        return self._endings.get(
            id, "That request has already been answered, withdrawn or expired."
        )

    def of_session(self, session: str) -> list[OperatorRequest]:
        """Returns the session's pending requests."""
        return [request for request in self.pending.values() if request.info.session == session]
