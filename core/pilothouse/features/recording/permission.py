"""Which origins a recording may show: those that its agent may observe without asking."""

from contextlib import suppress

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure
from pilothouse.features.recording.privacy_check import MayShow
from pilothouse.sessions.permissions import PermissionChecker
from pilothouse.sessions.session import Authorization, Session


def permission(permissions: PermissionChecker, session: Session, agent: str | None) -> MayShow:
    if agent is None:
        return lambda origin, embedded: True  # the policy is about agents
    # What was approved for the call that starts a recording holds for that recording.
    held = session.authorization if session.authorization.agent == agent else Authorization(agent)
    authorization = Authorization(agent, set(held.approved), held.blanket)

    def may_show(origin: str, embedded: bool) -> bool:
        permission = Permission(Effect.OBSERVE, origin)
        with suppress(Failure):
            if not permissions.unapproved({permission}, session, authorization):
                return True
            # As for navigation, only a rule bars a frame: nobody is asked about each advert.
            return embedded and permissions.once_per_origin(permission, session, agent)
        return False

    return may_show
