"""Defines the timeline: the journal's rows, their pictures, and what sums them up.

Strings come from pages and agents. They are redacted, but may hold markup and control codes.
"""

from collections.abc import Iterator
from typing import Literal

from pilothouse.protocol.live_view import TextLayer
from pilothouse.protocol.state import Model

EntryKind = Literal["call", "step", "request", "helm", "control", "note", "heal", "task"]
# `held`: it waits for an answer. `stopped`: it was denied, or nobody answered.
# `failed`: it was allowed, and then met a network error or an HTTP status of 400 or more.
ChangeStatus = Literal["sent", "failed", "held", "stopped"]

# What a person reads for a request's outcome, where that is not the outcome itself.
_REQUEST_STATUS = {"pending": "needs you", "expired": "missed", "failed": "denied"}
_NOTE_STATUS = {"pending": "not arrived", "expired": "never arrived"}
# The outcomes of a call that say no more than that its request has not let it go on.
_HELD_BACK = ("running", "waiting", "policy-blocked", "confirmation-required", "aborted")


class Change(Model):
    """Describes what a step sent, or would have sent, to change something on a site."""

    status: ChangeStatus
    context: list[str] = []  # the text around the control, which says what or how much
    values: list[tuple[str, str]] = []  # masked, each after its label
    edited: int = 0  # how many of those, from the first, were edited in the form
    more_values: int = 0  # how many more there are
    sends: list[str] = []  # such as "POST https://example.com/orders"
    # Of one that was sent: such as "ada (console 1f2e3d4c)", "rule 2" or "the open preset".
    allowed_by: str = ""
    problem: str = ""  # of one that failed, such as "HTTP 500"


class RequestRecord(Model):
    """Tells how one of a row's requests stands."""

    summary: str
    outcome: str  # pending, approved, denied, answered, done, failed, withdrawn or expired
    by: str | None = None  # who answered and from where, such as "ada (console 1f2e3d4c)"
    at: float
    ended_at: float | None = None
    said: str = ""  # the reason for a denial, an answer, or how long an approval lasts
    detail: str = ""  # what the prompt showed

    @property
    def status(self) -> str:
        return _REQUEST_STATUS.get(self.outcome, self.outcome)


class Facts(Model):
    """Holds what a row says beyond its command. A row from release 0.1.0 has none of it."""

    title: str = ""  # in plain words, such as 'Clicked "Place order"'
    folder: str = ""  # the agent's project folder
    goal: str = ""  # the agent's own claim, as is `reason`
    reason: str = ""
    page_url: str = ""
    page_title: str = ""
    control: str = ""  # such as 'button "Delete" in "Invoice 7"'
    changes: list[Change] = []
    page_said: str = ""  # the page's messages after a change, such as "13 customers were deleted."
    said: str = ""  # of a request's own row: see `RequestRecord`
    picture: str = ""  # its id in the store, which may have dropped it since
    box: tuple[float, float, float, float] | None = None  # the control's x, y, width and height
    no_picture: str = ""  # why there is none, such as "The page showed a private value."

    def fact_texts(self) -> Iterator[str]:
        """Yields the facts that a search looks at."""
        yield from (self.title, self.folder, self.goal, self.reason, self.page_url)
        yield from (self.page_title, self.control, self.page_said, self.said)
        for change in self.changes:
            yield from (*change.context, *change.sends, change.allowed_by)
            yield from (text for pair in change.values for text in pair)


class Entry(Facts):
    """Holds a row of the journal. A call's row changes as the call goes on."""

    id: int
    position: int  # orders the rows. A call that has waited moves to where it went on
    at: float
    kind: EntryKind  # a `step` is one of a batch's
    agent: str
    session: str
    summary: str  # of a call or a step: its command
    # call, step, task: running, waiting, ok or a failure category; or unused, if it has been
    # approved and its agent has not come back to run it
    # request: as in `RequestRecord`; note: pending, arrived or expired
    # helm: taken or returned; control: ok; heal: healed, false-heal or drift
    outcome: str
    detail: str = ""
    by: str | None = None  # the operator who decided or acted
    ended_at: float | None = None
    parent: int | None = None  # the batch, script or task that made this one
    asked_in: int | None = None  # of a request: the row that the timeline shows it in
    requests: list[RequestRecord] = []  # those that were asked in this row, oldest first

    @property
    def what(self) -> str:
        """What happened, in the plainest words that the row has."""
        return self.title or self.summary

    @property
    def actor(self) -> str:
        """Who did it: the person for what a person does, and otherwise the agent."""
        return self.by or self.agent if self.kind in ("helm", "control", "note") else self.agent

    @property
    def status(self) -> str:
        """How the row stands, in the word that a person reads.

        That is its outcome, unless a request has decided it: then it is `needs you`, `denied`,
        `missed`, `withdrawn` or `not run`, or for a question or a hand-off its answer.
        """
        if self.kind in ("request", "note"):
            words = _REQUEST_STATUS if self.kind == "request" else _NOTE_STATUS
            return words.get(self.outcome, self.outcome)
        if not (last := next(reversed(self.requests), None)):
            return self.outcome
        if last.outcome == "approved":
            return "not run" if self.outcome == "unused" else self.outcome
        if last.outcome in ("answered", "done"):
            return last.status if self.outcome in _HELD_BACK else self.outcome
        # A page may send its change after the call has succeeded.
        return last.status if self.outcome in ("ok", *_HELD_BACK) else self.outcome

    @property
    def text(self) -> str:
        """All that a search looks at."""
        own = (self.kind, self.agent, self.session, self.summary, self.outcome, self.status)
        asked = (f"{e.summary} {e.outcome} {e.by or ''} {e.detail}" for e in self.requests)
        return " ".join(filter(None, [*own, self.detail, self.by, *self.fact_texts(), *asked]))


class StepPicture(Model):
    """Holds a row's picture of its page. The row's `box` is in the same CSS pixels."""

    webp: str  # base64
    width: int  # of the viewport, whatever the size of the image
    height: int
    layer: TextLayer = TextLayer()


class Moment(Model):
    """Says where a row is in a recording."""

    recording: str  # its id
    path: str
    seconds: float | None  # None until the video is finished


class SessionRecord(Model):
    """Sums up the rows of one session, which may have closed long ago."""

    name: str
    agent: str  # these three are those of its latest call that had a goal, if any had
    folder: str
    goal: str
    first_at: float
    last_at: float
    rows: int
    changes: int  # the rows that sent one


class AwaySummary(Model):
    """Tells what has happened since an operator last looked. Each list has its latest rows."""

    since: float | None  # None: no operator has looked yet
    revision: int  # for `MarkSeen`
    changes: list[Entry]  # the rows that sent a change, oldest first
    missed: list[Entry]  # those whose request ended with no answer
    denied: list[Entry] = []  # by a person
    failures: list[Entry]  # but for those that a request decided
    counts: dict[str, int]  # of all, by the names of these lists, and of `rows`
