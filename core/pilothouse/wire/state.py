"""What a console is told about sessions, requests, grants and the journal.

Strings come from pages and agents. They are redacted, but may hold markup and control codes.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


SessionState = Literal["working", "idle", "needs-you", "helm", "paused", "lost"]


class DialogInfo(Model):
    kind: str  # alert, confirm, prompt or beforeunload
    message: str
    default_text: str = ""


class TabInfo(Model):
    id: str
    title: str
    url: str
    active: bool
    label: str | None = None
    dialog: DialogInfo | None = None


class SessionInfo(Model):
    name: str
    agent: str
    kind: Literal["named", "implicit", "script"]
    state: SessionState
    tabs: list[TabInfo] = []
    helm: str | None = None  # the id of the console that holds it
    running: str | None = None  # the call in progress


class RequestInfo(Model):
    """Something that waits for a person. A request never changes; a new one replaces it."""

    id: str
    kind: Literal["approval", "handoff", "question"]
    agent: str
    session: str
    title: str  # such as "Run JavaScript in the page"
    body: str  # the source, the URL, the steps, the instruction or the question
    language: Literal["javascript", "url", "text"] = "text"
    needs: list[str] = []  # such as "code on https://example.com"
    page_title: str = ""
    page_url: str = ""
    size: int = 0  # of the body, in bytes
    sha256: str = ""
    denied_body: str | None = None  # the source that this agent was last denied, if it differs
    grantable: bool = False  # whether "for this session" and "always" are on offer
    choices: list[str] = []
    created_at: float
    expires_at: float


class GrantInfo(Model):
    id: str
    effect: str
    origin: str
    agent: str
    session: str | None  # None: saved for always
    created_at: float


class Entry(Model):
    """A row of the journal. A call's row changes as the call goes on."""

    id: int
    at: float
    kind: Literal["call", "request", "helm", "control"]
    agent: str
    session: str
    summary: str
    # call: running, waiting, ok or a failure category
    # request: pending, approved, denied, answered, done, failed, withdrawn or expired
    # helm: taken or returned; control: ok
    outcome: str
    detail: str = ""
    by: str | None = None  # the operator who decided or acted
    ended_at: float | None = None
    parent: int | None = None  # the script call that made this one


class ConsoleLine(Model):
    at: float
    level: str
    text: str


class NetworkLine(Model):
    at: float
    method: str
    url: str
    resource_type: str
    status: int | None = None
    failure: str | None = None


class ArtifactLine(Model):
    at: float
    kind: str
    path: str
    size: int | None  # None: the file is gone


class Inspection(Model):
    snapshot: str  # the last one that the agent was given; empty if it has taken none
    console: list[ConsoleLine]
    errors: list[ConsoleLine]
    requests: list[NetworkLine]
    artifacts: list[ArtifactLine]
