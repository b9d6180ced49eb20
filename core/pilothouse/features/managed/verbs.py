"""Declares the verbs that create, recover and close managed sessions, and `get cdp-url`."""

import hashlib
import secrets
from typing import Any

from pilothouse.base.effects import Effect
from pilothouse.base.failures import NextAction, invalid
from pilothouse.base.text import iso_time
from pilothouse.features.links.registry import Links
from pilothouse.features.managed.idempotency import KEY, require_same_input
from pilothouse.features.managed.identity import sign_in_as
from pilothouse.features.managed.model import ManagedSession
from pilothouse.features.managed.profiles import read_profile
from pilothouse.features.managed.service import ManagedSessions
from pilothouse.features.recording.service import Recordings
from pilothouse.features.state.logins import LOGIN_NAME, login_needs, saved_login
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.plan import Plan
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.arg_types import needing
from pilothouse.pipeline.verbs.global_flags import LAUNCH_KEYS, GlobalOptions
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, OwnSession, Requires, Values, verb
from pilothouse.sessions.restore import load_state
from pilothouse.sessions.session import SINGLE_USE_PREFIX, Authorization, Session

IDLE_MINUTES, MAX_MINUTES = 5, 20
_NEW_KEY = "A key is not used again for a day; create a session with a new one."
# The global flags that make one session differ from another.
_SESSION_FLAGS = (*LAUNCH_KEYS, "color_scheme", "download_path", "headers")


def _no_site(values: Values, page: str) -> str:
    return ""


def _normalize_create(raw: Values) -> None:
    if raw["record"] and raw["profile_id"] is not None:
        raise ValueError("a recorded session cannot load a profile")
    raw["idle_minutes"] = str(IDLE_MINUTES) if raw["idle_minutes"] is None else raw["idle_minutes"]
    raw["max_minutes"] = str(MAX_MINUTES) if raw["max_minutes"] is None else raw["max_minutes"]


def _find_or_reserve(
    core: Core, agent: str, values: Values, options: GlobalOptions
) -> ManagedSession:
    """Returns the record that the key stands for, or reserves a new one. Nothing starts yet."""
    flags = {name: options.values[name] for name in options.named.intersection(_SESSION_FLAGS)}
    fingerprint = hashlib.sha256(ascii(sorted((flags | values).items())).encode()).hexdigest()
    if managed := values["key"] and core.service(ManagedSessions).by_key(agent, values["key"]):
        require_same_input(managed.fingerprint, fingerprint)
        if managed.reason:
            raise managed.ended_failure(_NEW_KEY)
        return managed
    if values["profile_id"]:
        read_profile(core.vault, values["profile_id"])
    if values["identity"]:
        saved_login(core.vault, values["identity"])
        if options.named & {"init_script", "extension"}:
            raise invalid("--identity goes with no init script or extension: they could read it.")
    managed = ManagedSession(
        id=SINGLE_USE_PREFIX + secrets.token_hex(6),
        agent=agent,
        key=values["key"],
        fingerprint=fingerprint,
        idle_minutes=values["idle_minutes"],
        max_minutes=values["max_minutes"],
        profile_id=values["profile_id"],
    )
    core.service(ManagedSessions).reserve(managed)
    return managed


def _running_by_key(core: Core, agent: str, key: str) -> ManagedSession:
    """Returns the record of the agent's running session with this key, or raises."""
    managed = core.service(ManagedSessions).by_key(agent, key)
    if managed is None:
        raise invalid("You have no managed session with this key. `session create` makes one.")
    if managed.reason:
        raise managed.ended_failure(_NEW_KEY)
    if not managed.running:
        raise invalid("This key's session has not started yet. Repeat `session create` to wait.")
    return managed


def _choose_new(core: Core, plan: Plan, authorization: Authorization) -> Session:
    managed = _find_or_reserve(core, authorization.agent, plan.steps[0].values, plan.options)
    return _claim(core, plan, authorization, managed)


def _choose_by_key(core: Core, plan: Plan, authorization: Authorization) -> Session:
    managed = _running_by_key(core, authorization.agent, plan.steps[0].values["key"])
    return _claim(core, plan, authorization, managed)


def _choose_by_id(core: Core, plan: Plan, authorization: Authorization) -> Session:
    managed = core.service(ManagedSessions).by_id(plan.steps[0].values["id"])
    return core.sessions.claim(managed.id, "named", authorization.agent)


def _claim(
    core: Core, plan: Plan, authorization: Authorization, managed: ManagedSession
) -> Session:
    """Claims the record's session. If it runs already, the step need not wait or ask again."""
    if managed.running:
        plan.steps[0].already_done = True
        authorization.approved.update(core.service(ManagedSessions).approved[managed.id])
    return core.sessions.claim(managed.id, "named", authorization.agent)


async def _abandon(core: Core, session: Session) -> None:
    await core.service(ManagedSessions).abandon(session)


@verb(
    "session create",
    Effect.LAUNCH,
    "Start a managed session: a browser of its own, with timers, a CDP URL and a live link.",
    Flag("--key", "The same key and input give the same session.", KEY, "KEY"),
    Flag(
        "--idle-minutes",
        f"End it when nobody has been there for 1 to 60 minutes ({IDLE_MINUTES}).",
        arg_types.number(1, 60, whole=True),
        "N",
    ),
    Flag(
        "--max-minutes",
        f"End it after 1 to 240 minutes in any case ({MAX_MINUTES}).",
        arg_types.number(1, 240, whole=True),
        "N",
    ),
    Flag("--record", "Record it to an MP4 file, which `record list` names."),
    Flag(
        "--profile-id",
        "Start from this profile.",
        needing(Effect.CREDENTIALS, arg_types.NAME),
        "ID",
    ),
    Flag("--identity", "Sign in with this saved login first.", LOGIN_NAME, "NAME"),
    normalize=_normalize_create,
    requires=Requires.BROWSER,
    own_session=OwnSession(
        "created", _choose_new, ("restore", "idle_timeout", "profile", "state", "session"), _abandon
    ),
    own_browser=True,
    origin=_no_site,
    allowance_ms=60_000,
    title="Start a browser that outside programs and people can drive",
    repeatable=True,
    in_scripts=False,
)
async def create(
    ctx: StepContext, record: bool, profile_id: str | None, identity: str | None, **_: Any
) -> Outcome:
    core, session = ctx.core, ctx.session
    service = core.service(ManagedSessions)
    managed = service.all[session.name]
    if managed.started_at:
        return await _describe(core, session)
    login = saved_login(core.vault, identity) if identity else None
    for permission in login_needs(login) if login else []:
        ctx.require(permission)  # the login may have changed since the gate checked it
    await core.service(Links).url(session, "cdp")  # fails now if the port is taken
    if profile_id:
        await load_state(session, read_profile(core.vault, profile_id).state)
    if login:
        await sign_in_as(ctx, login)
    if record:
        recording = await core.service(Recordings).start(session, None, agent=managed.agent)
        managed.recording_id = recording.id
    service.start(managed, session)
    service.approved[managed.id] = set(ctx.authorization.approved)
    return await _describe(core, session)


@verb(
    "session recover",
    Effect.LAUNCH,
    "Find the managed session that you created with this key.",
    Operand("key", KEY),
    requires=Requires.NOTHING,
    own_session=OwnSession("existing", _choose_by_key),
    title="Get a browser's CDP URL and live link",
    repeatable=True,
    in_scripts=False,
)
async def recover(ctx: StepContext, key: str) -> Outcome:
    return await _describe(ctx.core, ctx.session)


async def _describe(core: Core, session: Session) -> Outcome:
    managed, links = core.service(ManagedSessions).require_running(session), core.service(Links)
    unmasked = {
        "sessionId": managed.id,
        "cdpUrl": await links.url(session, "cdp"),
        "liveViewUrl": await links.url(session, "live"),
        "viewOnlyUrl": await links.url(session, "view"),
    }
    data: dict[str, Any] = {
        **unmasked,
        "expiresAt": iso_time(managed.expires_at),
        "idleMinutes": managed.idle_minutes,
        "maxMinutes": managed.max_minutes,
    } | ({"recordingId": managed.recording_id} if managed.recording_id else {})
    lines = [
        f"Session {managed.id} is running. Use it with --session {managed.id}",
        *_format_fields(data),
    ]
    return Outcome(data, "\n".join(lines), unmasked=tuple(unmasked.values()))


def _format_fields(data: dict[str, Any]) -> list[str]:
    return [f"{name}: {value}" for name, value in data.items()]


@verb(
    "session close",
    None,
    "End a managed session and give its usage receipt. Asking again gives the same receipt.",
    Operand("id", arg_types.NAME),
    requires=Requires.SESSION,
    own_session=OwnSession("existing", _choose_by_id),
    under_task="cancels",
    repeatable=True,
    in_scripts=False,
)
async def close(ctx: StepContext, id: str) -> Outcome:
    managed = ctx.service(ManagedSessions).by_id(id)
    await ctx.service(ManagedSessions).close(managed)
    receipt = managed.receipt()
    return Outcome(
        receipt, "\n".join([managed.end_message, *_format_fields(receipt)]), unmasked=(id,)
    )


@verb(
    "get cdp-url",
    Effect.LAUNCH,
    "Give the secret URL through which an outside Playwright or Puppeteer drives the session.",
    requires=Requires.BROWSER,
    own_browser=True,
    origin=_no_site,
    title="Let an outside program drive this browser",
    repeatable=True,
    in_scripts=False,
)
async def cdp_url(ctx: StepContext) -> Outcome:
    if ctx.browser.options.attached:
        raise invalid("An attached session has no CDP URL of its own. Use the browser's endpoint.")
    if not ctx.browser.options.persistent:
        raise invalid(
            "This session shares its Chromium with others, so it has no CDP URL. Ask for the URL "
            "as a session's first command, or create a managed session.",
            NextAction("create-session", "Start one with a CDP URL.", ("session", "create")),
        )
    url = await ctx.service(Links).url(ctx.session, "cdp")
    return Outcome({"cdpUrl": url}, url, unmasked=(url,))
