"""What a step needs before it runs in someone else's browser."""

from pilothouse.base.failures import REFRESH_REFS, invalid
from pilothouse.browser.launch.attached import AttachedBrowser, Choice
from pilothouse.browser.launch.endpoints import need_to_attach
from pilothouse.browser.options import LaunchOptions, format_flags
from pilothouse.pipeline.call import Call
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Requires


def check_attaching(call: Call, options: LaunchOptions) -> None:
    if options.cdp and options.auto_connect:
        raise invalid("Name the browser, or let --auto-connect find it, but not both.")
    if call.plan.berth != "caller's" or options.unshared:
        raise invalid(f"{call.plan.command} needs a browser of its own, so it cannot attach.")
    if others := [key for key in options.chosen if key not in ("cdp", "auto_connect")]:
        raise invalid(f"{format_flags(others)} cannot apply to a browser that is attached to.")


async def attach(core: Core, call: Call, step: Step, options: LaunchOptions) -> None:
    """Also for a session that was attached before, since an approval is for one attachment."""
    session = call.session
    check_attaching(call, options)
    core.permissions.require(need_to_attach(options.cdp), session, call.authorization)
    kept = core.restore.kept(session)
    returning = options == session.options and step.verb.name != "connect"
    await core.sessions.launch(
        session, options, None, _only(session.last_target) if returning else None
    )
    if kept and not kept.options.attached:
        session.notify("Attaching started the session anew, without its earlier cookies.")
    core.restore.discard(session)
    if returning:
        where = "in the same tab" if session.tab else "but its tab is gone"
        session.notify(
            f"The session had been detached. It is attached again, {where}.", REFRESH_REFS
        )


def check_tab(call: Call, step: Step) -> None:
    """The browser's owner may have taken the active tab anywhere since the last step."""
    browser, tab = call.session.browser, call.session.tab
    reads_it = step.requires is Requires.PAGE or (
        step.verb.name == "open" and not step.destination()
    )
    if (
        isinstance(browser, AttachedBrowser)
        and tab
        and reads_it
        and (failure := browser.barred(tab))
    ):
        raise failure


def _only(target_id: str) -> Choice:
    """Any other tab is one that the person may be working in."""
    return lambda tabs: next((tab for tab in tabs if tab.target_id == target_id), None)
