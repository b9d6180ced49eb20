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
        where = "every site" if self.origin == EVERY_ORIGIN else self.origin
        return (
            self.effect
            + (f" on {where}" if where else "")
            + (f": {self.subject}" if self.subject else "")
            + (f" ({self.note})" if self.note else "")
        )
