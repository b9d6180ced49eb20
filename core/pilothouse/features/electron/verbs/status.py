"""Declares `electron status`, `electron probe` and `electron cleanup`."""

from typing import Any

import anyio

from pilothouse.base.effects import Effect
from pilothouse.base.failures import Category, Failure, NextAction, invalid
from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script
from pilothouse.features.electron.launch import Launch, Launches
from pilothouse.features.electron.startup import port_client
from pilothouse.features.electron.verbs.previews import add_snapshot, add_tabs
from pilothouse.features.electron.verbs.session_binding import detach, launch_data, session_of
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.plan import Plan
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, OwnSession, Requires, Values, verb
from pilothouse.sessions.session import Authorization, Session

ANSWER_MS, PROBE_MS, CLEANUP_MS = 2_000, 25_000, 15_000
LAUNCH_ID = Operand("id", arg_types.NAME, optional=True)
ALL = Flag("--all", "Every launch of yours that has not been cleaned up.")
_NO_APPS = "You have no app running."


def _timeout(default_ms: int) -> Flag:
    return Flag("--timeout", f"Wait this long ({default_ms}).", arg_types.MILLISECONDS, "MS")


def _check_id_or_all(raw: Values) -> None:
    if raw["all"] and raw["id"] is not None:
        raise ValueError("give a launch's id or all, but not both")


def _launches_outcome(launches: list[dict[str, Any]], lines: list[str]) -> Outcome:
    data = {"launches": launches}
    return Outcome(data, "\n".join(lines) or _NO_APPS, {"electron": data})


@verb(
    "electron status",
    None,
    "Say whether a launched app runs and answers. Without an id, your only one.",
    LAUNCH_ID,
    ALL,
    _timeout(ANSWER_MS),
    normalize=_check_id_or_all,
    requires=Requires.NOTHING,
    repeatable=True,
)
async def status(ctx: StepContext, id: str | None, all: bool, timeout: int | None) -> Outcome:
    rows, lines = [], []
    async with port_client() as client:
        for launch in _select(ctx.core, ctx.authorization, id, every=all):
            targets = None
            with anyio.move_on_after((timeout or ANSWER_MS) / 1000):
                targets = await launch.targets(client)
            row = launch_data(launch) | {"portAlive": targets is not None}
            rows.append(row)
            lines.append(f"{launch.id}: {launch.app.name}, {row['state']}")
            if not launch.ended:
                lines[-1] += f" in session {row['sessionName']}"
                if targets is None:
                    lines[-1] += ", but it does not answer"
    return _launches_outcome(rows, lines)


def _session_of_launch(core: Core, plan: Plan, authorization: Authorization) -> Session:
    """Chooses the app's session for `electron probe`, so that its turn, helm and masks apply."""
    launch = _select_one(core, authorization, plan.steps[0].values["id"])
    if (session := session_of(core, launch)) and session.browser:
        return core.sessions.claim(session.name, session.kind, authorization.agent)
    state = "has ended" if launch.ended else "is starting or ending"
    raise Failure(Category.TAB_GONE, f"{launch.app.name} ({launch.id}) {state}.")


def _select(
    core: Core, authorization: Authorization, id: str | None, *, every: bool = False
) -> list[Launch]:
    """Finds the caller's launches, without those in another caller's implicit session."""

    def is_accessible(launch: Launch) -> bool:
        session = session_of(core, launch)
        return (
            not session
            or session.kind == "named"
            or session.ownership.caller == authorization.caller
        )

    return core.service(Launches).select(authorization.agent, id, is_accessible, every=every)


def _select_one(core: Core, authorization: Authorization, id: str | None) -> Launch:
    if not (found := _select(core, authorization, id)):
        raise invalid(_NO_APPS)
    return found[0]


@verb(
    "electron probe",
    Effect.OBSERVE,
    "Show a launched app's page, focus and tabs, with a short snapshot.",
    LAUNCH_ID,
    _timeout(PROBE_MS),
    own_session=OwnSession("existing", _session_of_launch),
    repeatable=True,
    in_scripts=False,
)
async def probe(ctx: StepContext, id: str | None, timeout: int | None) -> Outcome:
    launch = _select_one(ctx.core, ctx.authorization, id)
    with anyio.move_on_after((timeout or PROBE_MS) / 1000):
        tab, facts = ctx.tab, launch_data(launch)
        focused = tab.frame.locator(":focus").last  # a shadow host comes before what it holds
        page = {"url": tab.page.url, "title": await tab.read_title()}
        focus = None
        if await focused.count():
            focus = await isolated_world.evaluate(focused, script("browser/js/describe.js"))
        text = f"{launch.id}: {page['title']} at {page['url']}\nFocus: {focus or 'none'}"
        data = facts | page | {"focus": focus}
        outcome = Outcome(data, text, {"electron": facts}, from_page=True)
        await add_tabs(ctx, outcome)
        await add_snapshot(ctx, outcome)
        return outcome
    raise Failure(
        Category.TIMEOUT, f"{launch.app.name} did not answer in {timeout or PROBE_MS} ms."
    )


@verb(
    "electron cleanup",
    None,
    "End a launched app, close its session and delete its profile. Without an id, your only one.",
    LAUNCH_ID,
    ALL,
    _timeout(CLEANUP_MS),
    normalize=_check_id_or_all,
    requires=Requires.SESSION,
    under_task="runs",
    repeatable=True,
    in_scripts=False,
)
async def cleanup(ctx: StepContext, id: str | None, all: bool, timeout: int | None) -> Outcome:
    core, agent = ctx.core, ctx.authorization.agent
    launches = _select(core, ctx.authorization, id, every=all)
    holds = {
        launch: wait_reason
        for launch in launches
        if (session := session_of(core, launch))
        and (wait_reason := core.helm.wait_reason(session, agent))
    }
    with anyio.move_on_after((timeout or CLEANUP_MS) / 1000):
        async with anyio.create_task_group() as ending:
            for launch in (each for each in launches if each not in holds):
                ending.start_soon(_end, core, launch)
    lines = [_format_cleanup(each, holds.get(each)) for each in launches]
    outcome = _launches_outcome([launch_data(each) for each in launches], lines)
    if left := [each for each in launches if not each.clean]:
        category = Category.OPERATOR_IN_CONTROL if left == [*holds] else Category.CLEANUP_FAILED
        again = NextAction("retry-electron-cleanup", "Try again.", tuple(ctx.step.argv))
        raise Failure(category, outcome.text, again, data=outcome.data, details=outcome.details)
    return outcome


async def _end(core: Core, launch: Launch) -> None:
    await detach(core, launch)
    await launch.end()


def _format_cleanup(launch: Launch, wait_reason: str | None) -> str:
    """Says what a cleanup did to one launch. `hold` is why it was left running, if it was."""
    name = f"{launch.app.name} ({launch.id})"
    if launch.clean:
        return f"{name} has ended, and its profile is deleted."
    if wait_reason:
        return f"{wait_reason}, so {name} was left running."
    if launch.ended:
        return f"{name} left a process or files behind: {launch.profile}"
    return f"{name} is still being ended."
