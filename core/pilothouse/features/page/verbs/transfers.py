"""Files to and from a page."""

from pathlib import Path

from pilothouse.base.effects import Effect
from pilothouse.base.failures import Category, Failure, invalid, refused
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions import click
from pilothouse.features.page.actions.changes import watching
from pilothouse.features.page.actions.downloads import resume_download, save_download
from pilothouse.features.page.actions.reaction import settle
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.context import ACTIONABLE_MS, Stage
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, verb
from pilothouse.pipeline.verbs.targets import TARGET


@verb(
    "upload",
    Effect.INTERACT,
    "Give files to a file input, hidden or not.",
    TARGET,
    Operand("files", arg_types.INPUT_FILE, many=True),
    title="Upload files from this machine",
    repeatable=True,
)
async def upload(stage: Stage, target: str, files: list[Path]) -> Outcome:
    if missing := next((path for path in files if not path.is_file()), None):
        raise invalid(f"Nothing was done: there is no file {missing}.")
    locator = await stage.find(target)
    field = await locator.evaluate(script("file-input"))
    if field is None:
        raise refused(f"{target} is not a file input. Try the selector input[type=file].")
    if field["disabled"] or (len(files) > 1 and not field["multiple"]):
        problem = "is disabled" if field["disabled"] else "takes only one file"
        raise refused(f"Nothing was done: {target} {problem}.")
    names = [path.name for path in files]
    handle = stage.handles.hold(await locator.element_handle())
    outcome = Outcome({"uploaded": len(files), "selector": target}, f"Gave {target} the files.")
    document, requests = stage.tab.document, stage.browsing.logs.request_count
    async with watching(stage, outcome):
        stage.if_dialog = None  # which is how many pages refuse a file
        await handle.set_input_files(files, timeout=stage.time_to_act())
    if stage.tab.document != document:
        return outcome
    await settle(stage, handle)
    if (await handle.evaluate(script("file-input")))["names"] != names:
        # Uploaders empty the field once they have the files, and so do pages that refuse them.
        listed = await stage.tab.frame.get_by_text(names[0]).count()
        if not listed and stage.browsing.logs.request_count == requests:
            raise refused(f"The page emptied {target}, and neither lists nor sent the files.")
        outcome.text += " The page then emptied the field; read what it says about them."
    return outcome


@verb(
    "download",
    Effect.INTERACT,
    "Click an element and save the download that it starts.",
    TARGET,
    Operand("path", arg_types.OUTPUT_FILE),
    Flag("--timeout", "Give up after this long (25000).", arg_types.MILLISECONDS, "MS"),
)
async def download(stage: Stage, target: str, path: Path, timeout: int | None) -> Outcome:
    if resumed := await resume_download(stage, path):
        return resumed
    earlier = list(stage.browsing.downloads)
    answer = stage.tab.response
    await click.click(stage, target, Outcome({}, f"Clicked {target}."), unproven=True)
    if (response := stage.tab.response) and response is not answer and response.status >= 400:
        message = f"No download began: {response.url} answered HTTP {response.status}."
        raise Failure(
            Category.DOWNLOAD_NOT_VERIFIED, message, details={"httpStatus": response.status}
        )
    begin_ms = timeout or stage.patience(ACTIONABLE_MS)
    return await save_download(stage, path, timeout or stage.patience(), begin_ms, earlier)
