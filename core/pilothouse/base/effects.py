"""Defines the effect classes, and the permissions that a call needs."""

from dataclasses import dataclass
from enum import StrEnum

from pilothouse.base.origins import EVERY_ORIGIN

# The subject of a commit that is no control's: what an agent composes for a site could carry data.
NEW_SITE = "addresses and text from this signed-in session"


class Effect(StrEnum):
    """Classifies what a command does, for the policy to allow, ask about or deny."""

    NAVIGATE = "navigate"
    OBSERVE = "observe"
    INTERACT = "interact"
    COMMIT = "commit"
    FETCH = "fetch"
    CODE = "code"
    CREDENTIALS = "credentials"
    FILES = "files"
    LAUNCH = "launch"
    HELM = "helm"
    SHARE = "share"


_PLAIN_WORDS = {
    Effect.NAVIGATE: "open pages",
    Effect.OBSERVE: "read pages",
    Effect.INTERACT: "click, type and scroll",
    Effect.COMMIT: "make changes",
    Effect.FETCH: "send requests without the browser",
    Effect.CODE: "run JavaScript",
    Effect.CREDENTIALS: "use cookies, storage and saved logins",
    Effect.FILES: "use files on this machine",
    Effect.LAUNCH: "start or attach to a browser",
    Effect.HELM: "give out the live link",
    Effect.SHARE: "use another agent's session",
}


@dataclass(frozen=True, order=True)
class Permission:
    """Names one thing that a call must be allowed to do: an effect class on an origin."""

    effect: Effect
    origin: str = ""  # empty when no site is involved
    subject: str = ""  # the file, launch flag or control at stake
    note: str = ""  # why the subject needs permission
    replaces_file: bool = False  # whether the subject is somebody's file, to be overwritten
    fingerprint: str = ""  # of what a commit would send, so that an approval is for those values

    def __str__(self) -> str:
        return self._described(self.effect)

    @property
    def in_words(self) -> str:
        """What it lets an agent do, for a person who does not know the config's classes."""
        if self.subject == NEW_SITE:
            return f"send {NEW_SITE} to {self.origin}"
        return self._described(_PLAIN_WORDS[self.effect])

    def _described(self, doing: str) -> str:
        where = "every site" if self.origin == EVERY_ORIGIN else self.origin
        return (
            doing
            + (f" on {where}" if where else "")
            + (f": {self.subject}" if self.subject else "")
            + (f" ({self.note})" if self.note else "")
        )
