"""Which origins a recording may show: those that its agent may observe without asking."""

from contextlib import suppress

from pilothouse.base.effects import Effect, Need
from pilothouse.base.failures import Failure
from pilothouse.features.recording.privacy_check import MayShow
from pilothouse.sessions.permissions import Checkpoint
from pilothouse.sessions.session import Clearance, Session


def permission(checkpoint: Checkpoint, session: Session, agent: str | None) -> MayShow:
    if agent is None:
        return lambda origin, embedded: True  # the policy is about agents
    # What was approved for the call that starts a recording holds for that recording.
    held = session.clearance if session.clearance.agent == agent else Clearance(agent)
    clearance = Clearance(agent, set(held.approved), held.blanket)

    def may_show(origin: str, embedded: bool) -> bool:
        need = Need(Effect.OBSERVE, origin)
        with suppress(Failure):
            if not checkpoint.unapproved({need}, session, clearance):
                return True
            # As for navigation, only a rule bars a frame: nobody is asked about each advert.
            return embedded and checkpoint.once_per_origin(need, session, agent)
        return False

    return may_show
