"""Declares `upload` and `download`."""

from pathlib import Path

from pilothouse.base.effects import Effect
from pilothouse.base.failures import Category, Failure, invalid, upstream_error
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions import click
from pilothouse.features.page.actions.changes import watching
from pilothouse.features.page.actions.downloads import resume_download, save_download
from pilothouse.features.page.actions.reaction import settle
from pilothouse.pipeline.step_context import ACTIONABLE_MS, StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, Sends, verb
from pilothouse.pipeline.verbs.targets import TARGET


@verb(
    "upload",
    Effect.INTERACT,
    "Give files to a file input, hidden or not.",
    TARGET,
    Operand("files", arg_types.UPLOAD_FILE, many=True),
    sends=Sends.CHOICE,
    title="Upload files from this machine",
    repeatable=True,
)
async def upload(ctx: StepContext, target: str, files: list[Path]) -> Outcome:
    if missing := next((path for path in files if not path.is_file()), None):
        raise invalid(f"Nothing was done: there is no file {missing}.")
    locator = await ctx.find(target)
    field = await locator.evaluate(script("features/page/js/file-input.js"))
    if field is None:
        raise upstream_error(f"{target} is not a file input. Try the selector input[type=file].")
    if field["disabled"] or (len(files) > 1 and not field["multiple"]):
        problem = "is disabled" if field["disabled"] else "takes only one file"
        raise upstream_error(f"Nothing was done: {target} {problem}.")
    names = [path.name for path in files]
    handle = ctx.handles.hold(await locator.element_handle())
    outcome = Outcome({"uploaded": len(files), "selector": target}, f"Gave {target} the files.")
    document, requests = ctx.tab.document, ctx.browser.logs.request_count
    async with watching(ctx, outcome):
        ctx.if_dialog = None  # many pages refuse a file with a dialog
        await handle.set_input_files(files, timeout=ctx.time_to_act())
    if ctx.tab.document != document:
        return outcome
    await settle(ctx, handle)
    if (await handle.evaluate(script("features/page/js/file-input.js")))["names"] != names:
        # Uploaders empty the field once they have the files, and so do pages that refuse them.
        listed = await ctx.tab.frame.get_by_text(names[0]).count()
        if not listed and ctx.browser.logs.request_count == requests:
            raise upstream_error(
                f"The page emptied {target}, and neither lists nor sent the files."
            )
        outcome.text += " The page then emptied the field; read what it says about them."
    return outcome


@verb(
    "download",
    Effect.INTERACT,
    "Click an element and save the download that it starts.",
    TARGET,
    Operand("path", arg_types.OUTPUT_FILE),
    Flag("--timeout", "Give up after this long (25000).", arg_types.MILLISECONDS, "MS"),
    sends=Sends.CLICK,
)
async def download(ctx: StepContext, target: str, path: Path, timeout: int | None) -> Outcome:
    if resumed := await resume_download(ctx, path):
        return resumed
    earlier = list(ctx.browser.downloads)
    previous_response = ctx.tab.response
    await click.click(ctx, target, Outcome({}, f"Clicked {target}."), caller_verifies=True)
    if (
        (response := ctx.tab.response)
        and response is not previous_response
        and response.status >= 400
    ):
        message = f"No download began: {response.url} answered HTTP {response.status}."
        raise Failure(
            Category.DOWNLOAD_NOT_VERIFIED, message, details={"httpStatus": response.status}
        )
    begin_ms = timeout or ctx.timeout(ACTIONABLE_MS)
    return await save_download(ctx, path, timeout or ctx.timeout(), begin_ms, earlier)
