"""Keeps a browser that has been given protected values away from videos and profiles."""

from weakref import WeakSet

from pilothouse.base.failures import invalid, policy_blocked
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.features.managed.service import ManagedSessions
from pilothouse.features.recording.service import Recordings
from pilothouse.sessions.restore import saving_of
from pilothouse.sessions.session import Session


class ProtectedSessionRules:
    def __init__(self, managed: ManagedSessions, recordings: Recordings) -> None:
        self._managed = managed
        self._recordings = recordings
        self._browsers: WeakSet[SessionBrowser] = WeakSet()

    def covers(self, session: Session) -> bool:
        """Until its browser closes, since a page may go on showing a value after the task."""
        return session.browser in self._browsers

    def check(self, session: Session) -> None:
        lease, options = self._managed.all.get(session.name), session.options
        if self._recordings.is_recorded(session) or (lease and lease.recording_id):
            raise invalid("Protected values need a session that is not recorded.")
        if options.attached:
            raise invalid(
                "Protected values need a session with no profile, so not an attached one."
            )
        if options.profile or options.restore or (lease and lease.profile_id):
            raise invalid("Protected values need a session with no profile and no --restore.")

    def begin(self, session: Session) -> None:
        assert session.browser
        self._browsers.add(session.browser)
        saving_of(session).as_it_goes = False  # the site may put a value in its storage

    def refuse(self, session: Session, what: str) -> None:
        if self.covers(session):
            raise policy_blocked(f"A session that was given protected values cannot {what}.")
