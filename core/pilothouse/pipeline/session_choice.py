"""The sessions of the verbs that do not run in the caller's own."""

import secrets
from dataclasses import replace

from pilothouse.base.failures import invalid
from pilothouse.features.electron.verbs.status import session_of_launch
from pilothouse.features.managed.verbs import lease_for, lease_of_key
from pilothouse.pipeline.call import Call
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.plan import Plan
from pilothouse.pipeline.verbs.table import Requires
from pilothouse.sessions.session import Authorization, Session

_OUT_OF_PLACE = {
    "throwaway": ("restore", "idle_timeout"),
    "new": ("restore", "idle_timeout", "profile", "state", "session"),
}


def find_berth(core: Core, plan: Plan, authorization: Authorization) -> Session:
    step, agent = plan.steps[0], authorization.agent
    for key in plan.options.named.intersection(_OUT_OF_PLACE.get(plan.berth, ())):
        flag = "--" + key.replace("_", "-")
        raise invalid(f"{plan.command} takes no {flag}. See `{plan.command} --help`.")
    if plan.berth == "throwaway":
        return core.sessions.claim(f"{plan.command}-{secrets.token_hex(3)}", "script", agent)
    if plan.berth == "by launch":
        session = session_of_launch(core, authorization, step.values["id"])
        step.verb = replace(step.verb, berth="caller's")  # from here on, as if it had been named
        return core.sessions.claim(session.name, session.kind, agent)
    if plan.berth == "by id":
        return core.sessions.claim(core.managed.by_id(step.values["id"]).id, "named", agent)
    if plan.berth == "by key":
        lease = lease_of_key(core, agent, step.values["key"])
    else:
        lease = lease_for(core, agent, step.values, plan.options)
    if lease.running:
        # There is nothing left to start, so this waits neither for the queue nor for the helm.
        step.verb = replace(step.verb, requires=Requires.NOTHING)
        authorization.approved.update(core.managed.approved[lease.id])
    return core.sessions.claim(lease.id, "named", agent)


def twin_of(call: Call, unfinished: list[Call]) -> Call | None:
    """The creation with the same key that is under way, so that the operator is asked once."""

    def sameness(each: Call) -> tuple[object, ...]:
        return each.plan.berth, each.session, each.plan.output, each.plan.options.values["json"]

    if call.plan.berth != "new":
        return None
    return next((each for each in unfinished if sameness(each) == sameness(call)), None)
