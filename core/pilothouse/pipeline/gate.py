"""Works out what a call needs, and whether a person must be asked."""

from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure, invalid, policy_blocked
from pilothouse.base.origins import BLANK, origin_of
from pilothouse.pipeline.call import Call
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.arg_types import ArgContext
from pilothouse.pipeline.verbs.table import Requires
from pilothouse.sessions.permissions import OWN_FILES, ApprovalNeeded
from pilothouse.sessions.policy import LOOKING


def check(core: Core, call: Call, again: Set[Permission] = frozenset()) -> None:
    """Run before every step. Raises `ApprovalNeeded` with all that the remaining steps will need.

    The needs in `again` are asked about even if they have been approved or are allowed.
    """
    permissions, session = core.permissions, call.session
    forecast = needs_by_step(core, call)
    forecast[0] |= _needs_of_call(core, call)
    if call.reports:  # what was approved for a step that has run does not pass to another
        call.authorization.approved.intersection_update(set[Permission]().union(*forecast))
    # Later steps' origins are guesses once the call is under way; only this step's are facts.
    urgent = forecast[0] if call.reports else set[Permission]().union(*forecast)
    if permissions.unapproved(urgent, session, call.authorization) or again:
        needs = set[Permission]().union(*forecast)
        for permission in list(needs):
            if permissions.once_per_origin(permission, session, call.caller.agent):
                pair = (Permission(effect, permission.origin) for effect in LOOKING)
                needs |= {
                    n for n in pair if permissions.once_per_origin(n, session, call.caller.agent)
                }
        raise ApprovalNeeded(*permissions.unapproved(needs, session, call.authorization), *again)


def starts_fresh(call: Call) -> bool:
    """Whether the call has yet to replace its session's browser."""
    return call.plan.fresh and call.session.kind == "implicit" and not call.prepared


def needs_by_step(core: Core, call: Call) -> list[set[Permission]]:
    """The needs of each remaining step, if each `open` lands where it says."""
    session, folder, replaced = call.session, call.caller.folder, starts_fresh(call)
    origin = session.tab.origin if session.tab and not replaced else BLANK
    if not (session.browser or replaced):
        origin = origin_of(core.restore.kept_url(session))
    forecast = []
    for step in call.remaining:
        _protect(core, [each.value for each in step.given])
        if step.verb.moves_to == "named tab" and session.browser and step.values["tab"]:
            with suppress(Failure):
                origin = session.browser.find_tab(step.values["tab"]).origin
        place = ArgContext(folder, origin, core.vault, core.home, outputs=core.outputs)
        forecast.append(step.needs(place).union(*(f.needs(session, step) for f in core.features)))
        origin = step.destination() or origin
    for permission in list(forecast[0]) if call.remaining[0].requires is Requires.PAGE else []:
        if permission.effect in (Effect.OBSERVE, Effect.INTERACT) and not replaced:
            forecast[0] |= core.permissions.framed(permission, session, call.caller.agent)
    forecast[0] |= call.discovered
    return forecast


def _needs_of_call(core: Core, call: Call) -> set[Permission]:
    """Those of its flags, until they are applied, and of its outputPath, which is written last."""
    plan, needs = call.plan, set[Permission]()
    place = ArgContext(call.caller.folder, flags_origin(call), outputs=core.outputs)
    if plan.output:
        _protect(core, [plan.output])
        needs.update(arg_types.OUTPUT_FILE.needs(plan.output, place))
    if not call.prepared:
        _protect(core, [each.value for each in plan.options.given])
        needs |= plan.options.needs(place)
        if call.init_scripts is None:
            # Read once, so that the source which is approved is the source which runs.
            call.init_scripts = tuple(map(_read_script, plan.options.values["init_script"]))
    return needs


def flags_origin(call: Call) -> str:
    """The origin that `--headers` is for: the first that the call names, or else the page's."""
    tab, steps = call.session.tab, call.plan.steps
    named = [step.destination() for step in steps]
    named += [origin_of(url) for step in steps for url in step.with_role("fetched")]
    return next(filter(None, named), tab.origin if tab else BLANK)


def _protect(core: Core, values: list[object]) -> None:
    if any(isinstance(value, Path) and core.home.holds(value) for value in values):
        raise policy_blocked(OWN_FILES)


def _read_script(path: Path) -> str:
    try:
        if not path.is_file() or path.stat().st_size > arg_types.CODE_BYTES:
            raise ValueError(f"it must be a file of {arg_types.CODE_BYTES} bytes at most")
        return path.read_text("utf-8-sig")
    except (OSError, ValueError) as problem:
        raise invalid(f"--init-script {path}: {problem}.") from None
