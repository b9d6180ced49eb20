"""Keeps the blank page of a new browser from answering for a page that is gone or never was."""

from dataclasses import dataclass, field

from pilothouse.base.failures import Category, Failure, NextAction
from pilothouse.base.origins import BLANK, is_site, origin_of
from pilothouse.browser.tab import Tab
from pilothouse.pipeline.call import Call
from pilothouse.pipeline.core import Harbour
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import PageNeed, Reach
from pilothouse.sessions.ownership import CallerId
from pilothouse.sessions.page_marks import PageMarks
from pilothouse.sessions.restore import namespace_of
from pilothouse.sessions.session import Session


@dataclass
class _Use:
    """Of one browser."""

    opened: bool = False
    callers: set[CallerId] = field(default_factory=set)


def has_page(session: Session) -> bool:
    """Whether anyone has opened one in this browser, be it a blank one on purpose."""
    if not (browsing := session.browsing):
        return False
    if browsing.fitting(_Use).opened or session.options.attached or browsing.shared_with_client:
        return True
    return any(
        tab.page.url != BLANK and (origin_of(tab.page.url) != BLANK or _is_error_status(tab))
        for tab in browsing.tabs
    )


def _is_error_status(tab: Tab) -> bool:
    """Chromium shows the same empty page for it as for a site that did not answer."""
    return bool(tab.response and tab.response.status >= 400)


def has_lost_page(harbour: Harbour, session: Session) -> bool:
    if has_page(session):
        return False
    return PageMarks(harbour.home).has(session.name) or harbour.continuity.is_unreadable(session)


def require_page(harbour: Harbour, session: Session, step: Step, url: str = "") -> None:
    """`url` is the last that the session is known to have been on."""
    need = page_need(step)
    if need is PageNeed.NONE or has_page(session):
        return
    if has_lost_page(harbour, session):
        why = "The session's page is gone: the session was closed, or the hub stopped or died."
    elif need is PageNeed.OPEN:
        why = "No page is open in this session."
    else:
        return
    again: tuple[str, ...] = ("open", url) if is_site(origin_of(url)) else ("open",)
    advice = "`open` a URL first"
    has_flags = session.browsing or session.options.restore
    if not has_flags and (key := PageMarks(harbour.home).restore_key(session.name)):
        again, advice = (f"--restore={key}", *again), f"{advice}, with --restore={key}"
    raise Failure(
        Category.TAB_GONE,
        f"{why} Nothing was done; {advice}.",
        NextAction("reopen-session", "Open a page, by its URL.", again),
    )


def page_need(step: Step) -> PageNeed:
    need = step.verb.page
    if need is None:
        return PageNeed.OPEN if step.reach is Reach.PAGE else PageNeed.NONE
    return need if isinstance(need, PageNeed) else need(step.values)


def note_use(harbour: Harbour, call: Call, step: Step, *, done: bool) -> None:
    """After a step in the session's browser."""
    session = call.session
    if not session.browsing:
        return
    use = session.browsing.fitting(_Use)
    use.callers.add(call.caller.id)
    if not use.opened and (has_page(session) or (done and _opens(harbour, session, step))):
        use.opened = True
        if session.kind != "script" and not session.single_use:  # which never start again
            key = (session.options.restore or "").removeprefix(namespace_of(session))
            PageMarks(harbour.home).add(session.name, key)


def _opens(harbour: Harbour, session: Session, step: Step) -> bool:
    """Whether the step asks for the page that it leaves the session on, even a blank one."""
    if step.verb.name == "task start":
        return not has_lost_page(harbour, session)
    return step.reach is Reach.REOPEN or step.verb.name == "tab new"


def note_closing(harbour: Harbour, call: Call) -> None:
    """Nobody loses a page that only its closer has used."""
    browsing = call.session.browsing
    if browsing and has_page(call.session) and browsing.fitting(_Use).callers == {call.caller.id}:
        PageMarks(harbour.home).remove(call.session.name)
