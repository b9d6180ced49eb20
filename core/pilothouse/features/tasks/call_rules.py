"""What the pipeline does for tasks: the start of one, and the bounds of its model's calls."""

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import invalid, policy_blocked
from pilothouse.base.origins import BLANK
from pilothouse.features.recording.verbs import STARTING_VERBS
from pilothouse.features.tasks.protected import PLACEHOLDER, by_name, placeholder
from pilothouse.features.tasks.protected_sessions import ProtectedSessionRules
from pilothouse.features.tasks.provider import configured
from pilothouse.features.tasks.service import Tasks
from pilothouse.features.tasks.task import Task
from pilothouse.features.tasks.verbs import fingerprint
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.plan import Plan
from pilothouse.pipeline.verbs.arg_types import ArgContext
from pilothouse.pipeline.verbs.help import entries
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Verb
from pilothouse.sessions.session import Session

START = "task start"
# By first word. A list of what is offered, so that a new verb reaches no model by default.
_OFFERED = {
    *("open", "back", "forward", "reload", "tab", "frame", "dialog", "wait"),
    *("snapshot", "get", "is", "read", "find", "eval", "upload", "handoff", "ask", "help"),
    *("click", "dblclick", "hover", "focus", "fill", "type", "check", "uncheck", "select"),
    *("press", "keyboard", "mouse", "drag", "scroll", "scrollintoview"),
}
_TYPING = ("fill", "type", "keyboard type", "keyboard inserttext", "dialog accept")
_KEEPING = dict.fromkeys(STARTING_VERBS, "be recorded") | {"profile save": "save a profile"}


def _is_offered(verb: Verb) -> bool:
    return verb.name.split()[0] in _OFFERED and verb.effect is not Effect.LAUNCH


def offered_commands() -> str:
    usages = (" ".join([v.name, *map(str, v.operands)]) for v in entries() if _is_offered(v))
    return "\n".join(usages)


def admit_model_call(core: Core, task: Task, plan: Plan) -> None:
    """Refuses a model's call that would leave its session, and fills in a protected value."""
    assert task.run
    step, brief = plan.steps[0], task.run.brief
    if plan.mode != "command" or not _is_offered(step.verb):
        raise policy_blocked(f"A task cannot use {plan.command}.")
    # The follow-ups in a reply name their session, so its own name is let through.
    namespace, _, name = task.session.name.rpartition("/")
    own = {"help": True, "session": name, "namespace": namespace}
    if any(key not in own or plan.options.values[key] != own[key] for key in plan.options.named):
        raise policy_blocked("A task's calls take no global flags.")
    if step.with_role("output"):
        raise policy_blocked("A task cannot write files.")
    if any(
        permission.effect is Effect.CODE
        for permission in step.needs(ArgContext(brief.folder, BLANK))
    ):
        # Code could spell a value in a way that no mask recognises.
        core.service(ProtectedSessionRules).refuse(task.session, "run a model's code")
    if brief.protected and step.verb.name not in ("ask", "handoff"):
        _fill_in(step, brief.protected)


def _fill_in(step: Step, protected: dict[str, str]) -> None:
    """Only the handler's argument changes, so the call is shown and journaled by the name."""
    if not any(PLACEHOLDER.search(word) for word in step.argv):
        return
    whole = step.verb.name in _TYPING and PLACEHOLDER.fullmatch(step.values["text"] or "")
    if not (whole and whole[1] in protected):
        names = ", ".join(map(placeholder, protected))
        raise invalid(f"A protected value must be the whole text of `fill` or `type`: {names}.")
    step.values["text"] = protected[whole[1]]


def admit_starts(core: Core, plan: Plan, session: Session, agent: str) -> None:
    """Nobody is asked about a start that must fail, or that has been made already."""
    for step in (each for each in plan.steps if each.verb.name == START):
        values = step.values
        step.argv = [by_name(word, values["protected"] or {}) for word in step.argv]
        if core.service(Tasks).by_key(agent, values["key"], fingerprint(values, session)):
            step.already_done = True
            step.given = [each for each in step.given if each.kind.privacy != "open"]
        elif step is plan.steps[0]:
            core.service(Tasks).refuse_second(session)
            if values["protected"]:
                core.service(ProtectedSessionRules).check(session)


def task_needs(core: Core, session: Session, step: Step) -> set[Permission]:
    """What a step needs, or is refused for, beyond what the command table says."""
    if step.verb.name in _KEEPING:
        core.service(ProtectedSessionRules).refuse(session, _KEEPING[step.verb.name])
    if step.verb.name == START and not step.already_done:
        return {configured(core.config.settings.tasks).permission}
    return set()
