"""From a tool input to a call: its plan, its session, and the checks that need no person."""

import hashlib
import json
import re
import secrets
from itertools import takewhile
from typing import Any

import anyio.to_thread

from pilothouse.base.failures import invalid, policy_blocked
from pilothouse.pipeline.call import LARGE_INPUT, Call
from pilothouse.pipeline.caller import Caller
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.plan import Plan, compile_plan
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.global_flags import LAUNCH_KEYS
from pilothouse.pipeline.verbs.parser import NOT_OFFERED
from pilothouse.pipeline.verbs.table import Requires
from pilothouse.sessions.restore import IDLE_SHELF
from pilothouse.sessions.session import Authorization, Session, is_single_use

_NOT_IN_SCRIPTS = {*LAUNCH_KEYS, "session", "namespace", "idle_timeout"} - {"allowed_domains"}
_NOT_WITH_SCRIPT = _NOT_IN_SCRIPTS - {"session", "namespace"}


def implicit_name(caller: Caller) -> str:
    scope = f"{caller.agent}\0{caller.connection or caller.folder}".encode(errors="replace")
    stem = re.sub(r"[^\w-]+", "-", caller.agent)[:32].strip("-") or "agent"
    return f"{stem}-{hashlib.sha256(scope).hexdigest()[:6]}"


class Input:
    """A tool input as it arrived."""

    def __init__(self, caller: Caller, raw: Any) -> None:
        spelt = json.dumps([repr(caller), raw], sort_keys=True).encode()
        self.raw = raw
        self.identity = hashlib.sha256(spelt).hexdigest()  # equal for a repeat of the call
        self.large = len(spelt) > LARGE_INPUT


async def admit(core: Core, caller: Caller, given: Input, script: Call | None) -> Call:
    if not core.config.ever_good:
        raise invalid(f"No policy is in force until this is mended: {core.config.problem}")
    if script:
        _check_inner_words(given.raw["args"])
    if given.large:
        plan = await anyio.to_thread.run_sync(compile_plan, given.raw, caller.folder)
    else:
        plan = compile_plan(given.raw, caller.folder)
    _mark_answers(core, caller, plan)
    authorization = Authorization(caller.agent, blanket=script is not None, caller=caller.id)
    if task := caller.task:
        task.admit(plan)
    elif script:
        _check_inner(plan)
    elif plan.mode == "script" and (barred := plan.options.named & _NOT_WITH_SCRIPT):
        raise invalid(f"A script has a session of its own, so it takes no {_flags(barred)}.")
    for step in plan.steps:
        if step.verb.check:
            await step.verb.check(step.values)
    if owner := task or script:
        session = owner.session
    else:
        session = _choose_session(core, caller, plan, authorization)
        if session.kind != "named":
            session.ownership.caller = session.ownership.caller or caller.id
    return Call(caller, plan, session, authorization, given.identity, script, given.large)


def _choose_session(
    core: Core, caller: Caller, plan: Plan, authorization: Authorization
) -> Session:
    own = plan.own_session
    if not (own or plan.mode == "script"):
        session = _callers_session(core, caller, plan)
        for feature in core.features:
            feature.admit(plan, session, caller.agent)
        return session
    for key in plan.options.named.intersection(own.refused_flags if own else ()):
        flag = "--" + key.replace("_", "-")
        raise invalid(f"{plan.command} takes no {flag}. See `{plan.command} --help`.")
    if own and own.choose:
        return own.choose(core, plan, authorization)
    return core.sessions.claim(f"{plan.command}-{secrets.token_hex(3)}", "script", caller.agent)


def _mark_answers(core: Core, caller: Caller, plan: Plan) -> None:
    for step in plan.steps:
        typed = " ".join(each.text for each in step.given if each.kind.privacy == "typed")
        step.types_an_answer = core.requests.journal_masks.note_typing(caller.agent, typed)


def _callers_session(core: Core, caller: Caller, plan: Plan) -> Session:
    values = plan.options.values
    name = values["session"] or caller.session or core.config.settings.sessions.default
    prefix = f"{values['namespace']}/" if values["namespace"] else ""
    own = prefix + implicit_name(caller)
    if not name:
        return _implicit(core, caller, own)
    try:
        arg_types.NAME.read(name, caller.folder)
    except ValueError as problem:
        raise invalid(f"The session's name: {problem}.") from None
    name = prefix * (not is_single_use(name)) + name  # an id means the same in every namespace
    known = core.sessions.all.get(name)
    if name == own and not (known and known.kind == "named"):
        return _implicit(core, caller, own)
    theirs = known is not None and known.ownership.caller != caller.id
    if theirs and plan.verb.closes_session and plan.steps[0].values["all"]:
        return _implicit(core, caller, own)  # so that it neither waits for nor ends their work
    if (known and known.kind != "named" and theirs) or (
        not known and core.vault.path(IDLE_SHELF, name).exists()
    ):
        raise policy_blocked(
            f"Session {name} belongs to another caller. Each connection, and each folder on the "
            "command line, has its own. To share a session, open it with --session NAME."
        )
    session = core.sessions.claim(name, "named", caller.agent)
    if session.kind == "script" and (session.calls or not plan.verb.closes_session):
        raise policy_blocked(f"Session {name} is a script's own.")
    return session


def _implicit(core: Core, caller: Caller, name: str) -> Session:
    known = core.sessions.all.get(name)
    if known and (known.kind != "implicit" or known.ownership.caller not in (None, caller.id)):
        if known.browser or known.calls:
            raise policy_blocked(f"Another caller is using the name {name}. Give --session NAME.")
        core.sessions.forget(known)
    return core.sessions.claim(name, "implicit", caller.agent)


def _check_inner_words(args: list[str]) -> None:
    """What nobody is offered is a mistake from an agent, but out of bounds for a script."""
    flags = (word for word in takewhile(lambda word: word != "--", args) if word.startswith("--"))
    if barred := next((word for word in (args[0], *flags) if word in NOT_OFFERED), None):
        raise policy_blocked(f"A script cannot use {barred}.")


def _check_inner(plan: Plan) -> None:
    step = plan.steps[0]
    if plan.mode != "command" or not step.verb.in_scripts or step.requires is Requires.NOTHING:
        raise policy_blocked(f"A script cannot call {plan.command}.")
    if barred := plan.options.named & _NOT_IN_SCRIPTS:
        raise policy_blocked(f"A script's calls cannot use {_flags(barred)}.")


def _flags(keys: frozenset[str]) -> str:
    return ", ".join(sorted("--" + key.replace("_", "-") for key in keys))
