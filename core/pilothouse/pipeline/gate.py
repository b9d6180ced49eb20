"""Works out what a call needs, and words the request when a person must be asked."""

import shlex
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote
from urllib.request import urlopen

import anyio
from playwright.async_api import Error

from pilothouse.commands import kinds
from pilothouse.commands.fields import is_harmless
from pilothouse.commands.kinds import Place
from pilothouse.commands.step import Step
from pilothouse.commands.table import Reach
from pilothouse.effects import Effect, Need
from pilothouse.failures import Failure, blocked, invalid
from pilothouse.harbour import Harbour
from pilothouse.origins import BLANK, origin_of
from pilothouse.pipeline.call import Call
from pilothouse.pipeline.task_calls import START, start_in_words, task_needs
from pilothouse.sessions.checkpoint import OWN_FILES, Unapproved
from pilothouse.supervision.policy import LOOKING
from pilothouse.supervision.tickets import Language, Petition

_TITLES = {
    Effect.LAUNCH: "Launch a browser with these options",
    Effect.CODE: "Run JavaScript in the page",
    Effect.CREDENTIALS: "Use cookies, storage or logins",
    Effect.FILES: "Use files on this machine",
    Effect.FETCH: "Read a URL",
    Effect.INTERACT: "Act on the page",
    Effect.NAVIGATE: "Visit a site",
    Effect.OBSERVE: "Look at the page",
}


def check(harbour: Harbour, call: Call) -> None:
    """Run before every step. Raises `Unapproved` with all that the remaining steps will need."""
    checkpoint, session = harbour.checkpoint, call.session
    forecast = _forecast(harbour, call)
    if call.reports:  # what was approved for a step that has run does not pass to another
        call.clearance.approved.intersection_update(set[Need]().union(*forecast))
    # Later steps' origins are guesses once the call is under way; only this step's are facts.
    urgent = forecast[0] if call.reports else set[Need]().union(*forecast)
    if checkpoint.unapproved(urgent, session, call.clearance):
        needs = set[Need]().union(*forecast)
        for need in list(needs):
            if checkpoint.once_per_origin(need, session, call.caller.agent):
                pair = (Need(effect, need.origin) for effect in LOOKING)
                needs |= {
                    n for n in pair if checkpoint.once_per_origin(n, session, call.caller.agent)
                }
        raise Unapproved(*checkpoint.unapproved(needs, session, call.clearance))


def _forecast(harbour: Harbour, call: Call) -> list[set[Need]]:
    """The needs of each remaining step, if each `open` lands where it says."""
    plan, session, folder = call.plan, call.session, call.caller.folder
    replaced = plan.fresh and session.kind == "implicit" and not call.prepared
    origin = session.tab.origin if session.tab and not replaced else BLANK
    if not (session.browsing or replaced):
        origin = origin_of(harbour.continuity.kept_url(session))
    forecast, contracts = [], str(harbour.contracts.folder.resolve())
    for step in call.remaining:
        _protect(harbour, [each.value for each in step.given])
        if step.verb.name == "tab" and session.browsing and step.values["tab"]:
            with suppress(Failure):
                origin = session.browsing.find_tab(step.values["tab"]).origin
        forecast.append(step.needs(Place(folder, origin, harbour.vault, contracts)))
        forecast[-1] |= task_needs(harbour, session, step)
        origin = step.destination() or origin
    for need in list(forecast[0]) if call.remaining[0].reach is Reach.PAGE else []:
        if need.effect in (Effect.OBSERVE, Effect.INTERACT) and not replaced:
            forecast[0] |= harbour.checkpoint.framed(need, session, call.caller.agent)
    forecast[0] |= call.discovered
    if not call.prepared:
        _protect(harbour, [plan.output, *(each.value for each in plan.options.given)])
        place = Place(folder, flags_origin(call))
        forecast[0] |= plan.options.needs(place)
        if plan.output:
            forecast[0] |= set(kinds.OUTPUT_FILE.needs(plan.output, place))
        if call.init_scripts is None:
            # Read once, so that the source which is approved is the source which runs.
            call.init_scripts = tuple(map(_read_script, plan.options.values["init_script"]))
    return forecast


def flags_origin(call: Call) -> str:
    """The origin that `--headers` is for: the first that the call names, or else the page's."""
    tab, steps = call.session.tab, call.plan.steps
    named = [step.destination() for step in steps]
    named += [origin_of(url) for step in steps for url in step.with_role("fetched")]
    return next(filter(None, named), tab.origin if tab else BLANK)


def _protect(harbour: Harbour, values: list[object]) -> None:
    if any(isinstance(value, Path) and harbour.home.holds(value) for value in values):
        raise blocked(OWN_FILES)


def _read_script(path: Path) -> str:
    try:
        if not path.is_file() or path.stat().st_size > kinds.CODE_BYTES:
            raise ValueError(f"it must be a file of {kinds.CODE_BYTES} bytes at most")
        return path.read_text("utf-8-sig")
    except (OSError, ValueError) as problem:
        raise invalid(f"--init-script {path}: {problem}.") from None


async def petition(call: Call, needs: frozenset[Need]) -> Petition:
    session, steps = call.session, call.remaining
    step, tab = steps[0], session.tab
    if tab and not tab.dialog and not session.helm:
        with anyio.move_on_after(1), suppress(Error, Failure):
            step.typed_is_harmless = await is_harmless(session, step)
    if all(each.reach in (Reach.SESSION, Reach.NOTHING) for each in steps):
        tab = None
    effect = next(effect for effect in _TITLES if any(need.effect is effect for need in needs))
    title = step.verb.title or _TITLES[effect]
    flags = [] if call.prepared else _telling(call.plan.options.echo)
    scripts = () if call.prepared else call.init_scripts or ()
    code, url = _code(step), step.values.get("url")
    language: Language = "text"
    if len(steps) > 1 or flags or call.plan.output:
        title = f"Run {len(steps)} steps" if len(steps) > 1 else title
        lines = [shlex.join(session.redactor.data(flags))] * bool(flags)
        if not call.prepared and (test := call.plan.options.values["restore_check_fn"]):
            lines.append(f"Check of the restored state:\n{test}")
        lines += [f"Init script:\n{source}" for source in scripts]
        lines += [f"{number}. {_spell(call, each)}" for number, each in enumerate(steps, 1)]
        body = "\n".join(lines + [f"Output to {call.plan.output}"] * bool(call.plan.output))
    elif code is not None and _is_only_code(step):
        body, language = code, "javascript"
    elif url and step.verb.name in ("open", "read"):
        body, language = session.redactor.text(url), "url"
    elif step.verb.name == START:
        body = start_in_words(step, session)
    else:
        body = _spell(call, step)
    return Petition(
        "approval",
        title,
        body,
        language,
        needs,
        page_title=tab.title if tab else "",
        page_url=tab.frame.url if tab else "",
    )


def _telling(flags: list[str]) -> list[str]:
    """The global flags, unless they only say which session and which format."""
    routine = ("--json", "--session", "--namespace")
    return flags if any(word.startswith("--") and word not in routine for word in flags) else []


def _code(step: Step) -> str | None:
    """Code is shown whole and unredacted: a mask could hide the part that does the harm."""
    urls = [url for url in step.with_role("url") if url.startswith(("javascript:", "data:"))]
    sources = [*step.with_role("code"), *map(_decoded, urls)]
    return "\n".join(sources) if sources else None


def _is_only_code(step: Step) -> bool:
    """Whether its code says all there is to say, with no other argument left unshown."""
    return len(step.given) == 1 or len(step.with_role("code")) == len(step.given)


def _decoded(url: str) -> str:
    kind = url.partition(",")[0]
    if url.startswith("data:") and kind.endswith(";base64"):
        with suppress(ValueError), urlopen(url) as content:
            return f"{kind}, which is:\n{content.read().decode(errors='backslashreplace')}"
    return unquote(url)


def _spell(call: Call, step: Step) -> str:
    if (code := _code(step)) is None:
        return call.spell(step)
    heading = step.verb.name if _is_only_code(step) else call.spell(step)
    return f"{heading}:\n" + "\n".join(f"    {line}" for line in code.split("\n"))
