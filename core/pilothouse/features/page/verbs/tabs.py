"""Tabs, frames and dialogs."""

import re
from typing import Any

from pilothouse.base.effects import Effect
from pilothouse.base.failures import REFRESH_REFS, blocked, invalid, refused
from pilothouse.base.origins import is_site, origin_of, scheme_of
from pilothouse.browser.launch.attached import Attached
from pilothouse.browser.tab import Tab
from pilothouse.features.page.actions.reaction import reacting
from pilothouse.features.page.verbs.navigation import visit
from pilothouse.pipeline.verbs import arg_types, dialogs
from pilothouse.pipeline.verbs.context import Stage
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, PageNeed, Reach, verb


def _facts(stage: Stage, tab: Tab) -> dict[str, Any]:
    names, browsing = (
        {"tabId": tab.id, "label": tab.label, "targetId": tab.target_id},
        stage.browsing,
    )
    if isinstance(browsing, Attached) and browsing.barred(tab):
        origin = origin_of(tab.page.url)
        where = origin if is_site(origin) else f"{scheme_of(tab.page.url)}:"
        return names | {"url": where, "title": "", "outOfBounds": True}
    return names | stage.glimpse(tab)


@verb(
    "tab",
    Effect.NAVIGATE,
    "Switch to a tab by its id (t1, t2, ...) or label. Without one, list the tabs.",
    Operand("tab", arg_types.WORDS, optional=True),
    reach=Reach.BROWSER,
    repeatable=True,
)
async def switch(stage: Stage, tab: str | None) -> Outcome:
    if tab is None:
        return await list_tabs(stage)
    chosen = stage.browsing.find_tab(tab)
    await stage.browsing.switch_to(chosen)
    await chosen.page.bring_to_front()
    await chosen.read_title()
    facts = _facts(stage, chosen)
    return Outcome(facts, f"Tab {chosen.id} is active: {facts['url']}", from_page=True)


@verb("tab list", Effect.NAVIGATE, "List the tabs.", reach=Reach.BROWSER, repeatable=True)
async def list_tabs(stage: Stage) -> Outcome:
    active, listed = stage.session.tab, stage.browsing.all_tabs
    for tab in stage.browsing.bystanders.copy():
        await tab.attached.wait()
    tabs = [_facts(stage, tab) | {"active": tab is active, "type": "page"} for tab in listed]
    lines = [
        ("→ " if tab["active"] else "  ")
        + " ".join(str(tab[key]) for key in ("tabId", "label", "title", "url") if tab[key])
        + " (out of bounds)" * ("outOfBounds" in tab)
        for tab in tabs
    ]
    return Outcome({"tabs": tabs}, "\n".join(lines) or "No tabs are open.", from_page=True)


@verb(
    "tab new",
    Effect.NAVIGATE,
    "Open a tab and make it the active one.",
    Operand("url", arg_types.PAGE_URL, optional=True),
    Flag("--label", "A name to use in place of the id.", arg_types.NAME, "NAME"),
    aliases=("window new",),
    reach=Reach.BROWSER,
)
async def new_tab(stage: Stage, url: str | None, label: str | None = None) -> Outcome:
    if label and (re.fullmatch(r"t\d+|list|new|close", label.lower()) or not label[0].isalpha()):
        raise invalid("A label begins with a letter, and is not an id or a word of `tab`.")
    if label and any(tab.label == label for tab in stage.browsing.tabs):
        raise invalid(f"Another tab has the label {label}.")
    tab = await stage.browsing.new_tab()
    tab.label = label
    outcome = await visit(stage, url)
    outcome.data |= {"tabId": tab.id, "label": label, "total": len(stage.browsing.all_tabs)}
    outcome.text = f"Tab {tab.id} is active. {outcome.text}"
    return outcome


@verb(
    "tab close",
    Effect.NAVIGATE,
    "Close a tab, by default the active one.",
    Operand("tab", arg_types.WORDS, optional=True),
    reach=Reach.BROWSER,
)
async def close_tab(stage: Stage, tab: str | None) -> Outcome:
    browsing = stage.browsing
    doomed = browsing.find_tab(tab) if tab else stage.tab
    if not browsing.may_close(doomed):
        raise blocked(f"This session did not open tab {doomed.id}, so it does not close it.")
    if browsing.all_tabs == [doomed]:
        raise refused("That is the last tab. `close` ends the session.")
    if doomed is browsing.active and (rest := [t for t in browsing.tabs if t is not doomed]):
        browsing.activate(rest[-1])
    await doomed.page.close()
    text = f"Closed tab {doomed.id}." + (
        f" {browsing.active.id} is active." if browsing.active else ""
    )
    names = {"tabId": doomed.id, "label": doomed.label, "targetId": doomed.target_id}
    return Outcome({"closed": True, **names}, text)


@verb(
    "frame",
    Effect.OBSERVE,
    "Apply selectors and code to an iframe, or with `main` to the page again.",
    Operand("target", arg_types.TARGET),
    repeatable=True,
)
async def choose_frame(stage: Stage, target: str) -> Outcome:
    frame = None
    if target != "main":
        frame = await (await stage.element(target)).content_frame()
        if frame is None:
            raise refused(f"{target} is not a frame.", REFRESH_REFS)
    stage.tab.selected_frame = frame
    return Outcome({"frame": target}, f"Selectors and code now apply to {stage.tab.frame.url}")


async def _answer(stage: Stage, accept: bool, text: str | None) -> Outcome:
    dialog = stage.tab.dialog
    if dialog is None:
        raise refused("No dialog is open.")
    done = f"{'Accepted' if accept else 'Dismissed'} the {dialogs.describe(dialog)}."
    outcome = Outcome({"handled": True, "accepted": accept}, done)
    async with reacting(stage, outcome):
        await stage.tab.answer_dialog(accept, text)
    return outcome


@verb(
    "dialog accept",
    Effect.INTERACT,
    "Answer OK, with this text for a prompt.",
    Operand("text", arg_types.SECRET, optional=True, rest=True),
    reach=Reach.BROWSER,
)
async def accept_dialog(stage: Stage, text: str | None) -> Outcome:
    return await _answer(stage, True, text)


@verb("dialog dismiss", Effect.INTERACT, "Answer Cancel.", reach=Reach.BROWSER)
async def dismiss_dialog(stage: Stage) -> Outcome:
    return await _answer(stage, False, None)


@verb(
    "dialog status",
    Effect.OBSERVE,
    "Describe the open dialog.",
    reach=Reach.BROWSER,
    repeatable=True,
    page=PageNeed.NOT_LOST,
)
async def dialog_status(stage: Stage) -> Outcome:
    if dialog := stage.tab.dialog:
        data = {"hasDialog": True, **dialogs.facts(dialog)}
        return Outcome(data, f"A {dialogs.describe(dialog)} is open.", {}, list(dialogs.ANSWERS))
    return Outcome({"hasDialog": False}, "No dialog is open.")
