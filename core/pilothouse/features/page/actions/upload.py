"""Gives files to a page by a file input, a file chooser or a drop, and checks that it took them."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import anyio
from playwright.async_api import ElementHandle, Error, FileChooser, JSHandle, Locator

from pilothouse.base.concurrency import spawn
from pilothouse.base.failures import REFRESH_REFS, Failure, upstream_error
from pilothouse.browser import errors, isolated_world
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions import click
from pilothouse.features.page.actions.changes import watching
from pilothouse.features.page.actions.reaction import settle
from pilothouse.features.page.actions.refusals import find_refusal, find_refusal_of_files
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.targets import locate_if_valid

_FILE_INPUT = "features/page/js/file-input.js"
_CHOOSER_SECONDS = 1


async def upload(ctx: StepContext, target: str, files: list[Path]) -> Outcome:
    """Gives the files to a target in whichever way it takes them."""
    outcome = Outcome({"uploaded": len(files), "selector": target}, f"Gave {target} the files.")
    choosers = ctx.tab.choosers
    if choosers.open and choosers.opener == target:
        await _pass_gate(ctx, target)
        if chooser := choosers.take():
            await _fill_input(ctx, _input_of(ctx, chooser), target, files, outcome)
            return outcome
    choosers.forget()
    locator = await ctx.find(target)
    element = ctx.handles.hold(await isolated_world.evaluate_handle(locator))
    if field := await element.find_handle(script(_FILE_INPUT, "inputOf")):
        handle = await (await ctx.handles.hold(field).locator()).element_handle()
        await _fill_input(ctx, ctx.handles.hold(handle), target, files, outcome)
    elif await element.evaluate(script(_FILE_INPUT, "leavesPage")):
        raise upstream_error(
            f"Nothing was done: {target} is not a file input, and a click on it may send a form or "
            "follow a link. If it opens a file chooser, `click` it first."
        )
    elif chooser := await _click_for_chooser(ctx, target):
        await _fill_input(ctx, _input_of(ctx, chooser), target, files, outcome)
    else:
        await _drop(ctx, await element.locator(), target, files, outcome)
    return outcome


async def _pass_gate(ctx: StepContext, target: str) -> None:
    """Runs the checks of `find` for an open chooser, whose opener may have gone with its menu."""
    opener = await locate_if_valid(ctx.session, ctx.tab, target)
    is_there = opener and await opener.count() == 1
    await ctx.find(opener if opener and is_there else ctx.tab.frame.locator(":root").first)


def _input_of(ctx: StepContext, chooser: FileChooser) -> ElementHandle:
    return ctx.handles.hold(chooser.element)


async def _click_for_chooser(ctx: StepContext, target: str) -> FileChooser | None:
    choosers = ctx.tab.choosers
    await click.click(ctx, target, Outcome({}, f"Clicked {target}."), caller_verifies=True)
    await ctx.core.changes.wait_until(lambda: choosers.open, _CHOOSER_SECONDS)
    return choosers.take()


async def _fill_input(
    ctx: StepContext, field: ElementHandle, target: str, files: list[Path], outcome: Outcome
) -> None:
    facts = await field.evaluate(script(_FILE_INPUT))  # it may be in no document
    if facts["disabled"] or (len(files) > 1 and not facts["multiple"]):
        problem = "is disabled" if facts["disabled"] else "takes only one file"
        raise upstream_error(f"No file was given: {target} {problem}.")
    give = partial(field.set_input_files, files, timeout=ctx.time_left())
    if not (report := await _give(ctx, field, give, outcome)):
        return
    if report["names"] == [path.name for path in files] and not report["isInvalid"]:
        if report["wasRead"] or report["wasSent"] or report["isDetached"]:
            _raise_if_refused(report, files)
        return
    # Uploaders empty the field once they have the files, and so do pages that refuse them.
    outcome.text += " The page then emptied the field. " + await _fate(ctx, report, files)


async def _drop(
    ctx: StepContext, zone: Locator, target: str, files: list[Path], outcome: Outcome
) -> None:
    async def drop() -> None:
        try:
            await zone.drop({"files": files}, timeout=ctx.time_left())
        except Error as error:
            if not errors.is_refused_drop(error):
                raise
            raise _takes_no_files(target) from None

    if not await zone.count():
        raise _takes_no_files(target)
    outcome.text = f"Dropped the files on {target}."
    handle = ctx.handles.hold(await zone.element_handle())
    if report := await _give(ctx, handle, drop, outcome):
        outcome.text += " " + await _fate(ctx, report, files)


def _takes_no_files(target: str) -> Failure:
    return upstream_error(
        f"No file was given: {target} is not a file input, opens no file chooser and takes no "
        "drop. It was clicked to find that out, which may have had its effect.",
        REFRESH_REFS,
    )


async def _give(
    ctx: StepContext, receiver: ElementHandle, give: Callable[[], Awaitable[None]], outcome: Outcome
) -> dict[str, Any] | None:
    """Gives the files, and reports what the page did. Returns None if that cannot be read."""
    tab, logs, watch = ctx.tab, ctx.browser.logs, None
    frame = await receiver.owner_frame() or tab.frame
    with suppress(Error):  # a page can break a script in its own world
        watch = await receiver.evaluate_handle(script("features/page/js/watch-files.js"))
    document, requests = tab.document, logs.request_count
    try:
        async with watching(ctx, outcome):
            ctx.if_dialog = None  # many pages refuse a file with a dialog
            await give()
        if watch and tab.document == document and not tab.loading:
            with suppress(Error):
                root = await isolated_world.evaluate_handle(frame, "() => document")
                await settle(ctx, ctx.handles.hold(root))
                report = await watch.evaluate("watch => watch.report()")
                return {**report, "wasSent": logs.request_count > requests, "watch": watch}
    finally:
        if watch:
            spawn(_stop(ctx.handles.hold(watch)))
    outcome.text += " What the page did with them could not be read."
    return None


async def _stop(watch: JSHandle) -> None:
    with suppress(Error), anyio.move_on_after(5):
        await watch.evaluate("watch => watch.stop()")


def _raise_if_refused(report: dict[str, Any], files: list[Path]) -> None:
    if refusal := find_refusal_of_files(report["newTexts"], [path.name for path in files]):
        raise upstream_error(f'The page did not take the files. It says: "{refusal}"')


async def _fate(ctx: StepContext, report: dict[str, Any], files: list[Path]) -> str:
    """Says what has become of files that no field holds. Raises if the page has refused them."""
    texts: list[str] = report["newTexts"]
    names = [path.name for path in files]
    _raise_if_refused(report, files)
    refusal = find_refusal(texts, names)
    if report["wasRead"]:
        return "It has read the files" + (f', and says: "{refusal}"' if refusal else ".")
    if refusal and report["wasSent"]:
        return f'It sent a request, and says: "{refusal}"'
    if refusal:
        raise upstream_error(f'The page did not take the files. It says: "{refusal}"')
    if report["isInvalid"]:
        raise upstream_error("The page did not take the files: it marks the field as invalid.")
    if report["wasSent"]:
        return "It sent a request, which may hold the files."
    await ctx.page.request_gc()
    if await report["watch"].evaluate("watch => watch.isKept()"):
        return "It has kept the files, but has neither read nor sent them yet."
    if any(name in text for name in names for text in texts):
        return "It names the files, but whether it took them cannot be told. Read what it says."
    said = f' It says: "{texts[0]}"' if texts else ""
    raise upstream_error(
        f"The page did not take the files: it did not read, keep or send them.{said}"
    )
