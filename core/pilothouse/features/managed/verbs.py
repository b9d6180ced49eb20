"""Managed sessions: one browser each, with timers, links and a receipt."""

import hashlib
import secrets
from pathlib import Path
from typing import Any

from pilothouse.base.effects import Effect
from pilothouse.base.failures import NextAction, invalid
from pilothouse.base.text import iso_time
from pilothouse.features.links.registry import Links
from pilothouse.features.managed.identity import assume_identity
from pilothouse.features.managed.model import ManagedSession
from pilothouse.features.managed.profiles import read_profile
from pilothouse.features.managed.service import ManagedSessions
from pilothouse.features.recording.service import Recordings
from pilothouse.features.state.logins import LOGIN_NAME, login_needs, saved_login
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.plan import Plan
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.arg_types import ArgType, needing
from pilothouse.pipeline.verbs.global_flags import LAUNCH_KEYS, Options
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, OwnSession, Requires, Values, verb
from pilothouse.sessions.restore import load_state
from pilothouse.sessions.session import SINGLE_USE_PREFIX, Authorization, Session

IDLE_MINUTES, MAX_MINUTES = 5, 20
_KEY_LIMIT = 200
_NEW_KEY = "A key is not used again for a day; create a session with a new one."
# The global flags that make one session differ from another.
_SHAPING = (*LAUNCH_KEYS, "color_scheme", "download_path", "headers")


def _key(text: str, folder: Path) -> str:
    if len(arg_types.WORDS.read(text, folder)) > _KEY_LIMIT or not text.isprintable():
        raise ValueError(f"use up to {_KEY_LIMIT} printable characters")
    return text


KEY = ArgType(_key)


def _no_site(values: Values, page: str) -> str:
    return ""


def _arrange(raw: Values) -> None:
    if raw["record"] and raw["profile_id"] is not None:
        raise ValueError("a recorded session cannot load a profile")
    raw["idle_minutes"] = str(IDLE_MINUTES) if raw["idle_minutes"] is None else raw["idle_minutes"]
    raw["max_minutes"] = str(MAX_MINUTES) if raw["max_minutes"] is None else raw["max_minutes"]


def lease_for(core: Core, agent: str, values: Values, options: Options) -> ManagedSession:
    """The lease that the key stands for, or a new one. Nothing starts yet."""
    shaping = {name: options.values[name] for name in options.named.intersection(_SHAPING)}
    fingerprint = hashlib.sha256(ascii(sorted((shaping | values).items())).encode()).hexdigest()
    if lease := values["key"] and core.service(ManagedSessions).by_key(agent, values["key"]):
        if lease.fingerprint != fingerprint:
            raise invalid("This key was used with other input. Repeat that, or use a new key.")
        if lease.reason:
            raise lease.gone(_NEW_KEY)
        return lease
    if values["profile_id"]:
        read_profile(core.vault, values["profile_id"])
    if values["identity"]:
        saved_login(core.vault, values["identity"])
        if options.named & {"init_script", "extension"}:
            raise invalid("--identity goes with no init script or extension: they could read it.")
    lease = ManagedSession(
        id=SINGLE_USE_PREFIX + secrets.token_hex(6),
        agent=agent,
        key=values["key"],
        fingerprint=fingerprint,
        idle_minutes=values["idle_minutes"],
        max_minutes=values["max_minutes"],
        profile_id=values["profile_id"],
    )
    core.service(ManagedSessions).reserve(lease)
    return lease


def lease_of_key(core: Core, agent: str, key: str) -> ManagedSession:
    lease = core.service(ManagedSessions).by_key(agent, key)
    if lease is None:
        raise invalid("You have no managed session with this key. `session create` makes one.")
    if lease.reason:
        raise lease.gone(_NEW_KEY)
    if not lease.running:
        raise invalid("This key's session has not started yet. Repeat `session create` to wait.")
    return lease


def _choose_new(core: Core, plan: Plan, authorization: Authorization) -> Session:
    lease = lease_for(core, authorization.agent, plan.steps[0].values, plan.options)
    return _claim(core, plan, authorization, lease)


def _choose_by_key(core: Core, plan: Plan, authorization: Authorization) -> Session:
    lease = lease_of_key(core, authorization.agent, plan.steps[0].values["key"])
    return _claim(core, plan, authorization, lease)


def _choose_by_id(core: Core, plan: Plan, authorization: Authorization) -> Session:
    lease = core.service(ManagedSessions).by_id(plan.steps[0].values["id"])
    return core.sessions.claim(lease.id, "named", authorization.agent)


def _claim(core: Core, plan: Plan, authorization: Authorization, lease: ManagedSession) -> Session:
    if lease.running:
        plan.steps[0].already_done = True
        authorization.approved.update(core.service(ManagedSessions).approved[lease.id])
    return core.sessions.claim(lease.id, "named", authorization.agent)


async def _release(core: Core, session: Session) -> None:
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
    normalize=_arrange,
    requires=Requires.BROWSER,
    own_session=OwnSession(
        "created", _choose_new, ("restore", "idle_timeout", "profile", "state", "session"), _release
    ),
    own_browser=True,
    origin=_no_site,
    allowance_ms=60_000,
    title="Start a browser that outside programs and people can drive",
    repeatable=True,
    in_scripts=False,
)
async def create(
    ctx: StepContext, record: bool, profile_id: str | None, identity: str | None, **terms: Any
) -> Outcome:
    core, session = ctx.core, ctx.session
    managed = core.service(ManagedSessions)
    lease = managed.all[session.name]
    if lease.started_at:
        return await _describe(core, session)
    login = saved_login(core.vault, identity) if identity else None
    for permission in login_needs(login) if login else []:
        ctx.require(permission)  # it may have been saved anew since the gate looked
    await core.service(Links).url(session, "cdp")  # the port may be taken
    if profile_id:
        await load_state(session, read_profile(core.vault, profile_id).state)
    if login:
        await assume_identity(ctx, login)
    if record:
        lease.recording_id = (
            await core.service(Recordings).start(session, None, agent=lease.agent)
        ).id
    managed.start(lease, session)
    managed.approved[lease.id] = set(ctx.authorization.approved)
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
    lease, links = core.service(ManagedSessions).require_running(session), core.service(Links)
    issued = {
        "sessionId": lease.id,
        "cdpUrl": await links.url(session, "cdp"),
        "liveViewUrl": await links.url(session, "live"),
        "viewOnlyUrl": await links.url(session, "view"),
    }
    data: dict[str, Any] = {
        **issued,
        "expiresAt": iso_time(lease.expires_at),
        "idleMinutes": lease.idle_minutes,
        "maxMinutes": lease.max_minutes,
    } | ({"recordingId": lease.recording_id} if lease.recording_id else {})
    lines = [f"Session {lease.id} is running. Use it with --session {lease.id}", *_listed(data)]
    return Outcome(data, "\n".join(lines), issued=tuple(issued.values()))


def _listed(data: dict[str, Any]) -> list[str]:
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
    lease = ctx.service(ManagedSessions).by_id(id)
    await ctx.service(ManagedSessions).close(lease)
    receipt = lease.receipt()
    return Outcome(receipt, "\n".join([lease.ending, *_listed(receipt)]), issued=(id,))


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
    return Outcome({"cdpUrl": url}, url, issued=(url,))
