"""Pictures and documents of the page."""

import re
from pathlib import Path

from pilothouse.commands import kinds
from pilothouse.commands.outcome import Artifact, Outcome
from pilothouse.commands.stage import Stage
from pilothouse.commands.table import Flag, Operand, Values, verb
from pilothouse.effects import Effect

_LOOKS_LIKE_A_PATH = re.compile(r"^(\.{0,2}/|~)(?!/)|\.(png|jpe?g|webp)$", re.IGNORECASE)


def _arrange(raw: Values) -> None:
    if raw["path"] is None and _LOOKS_LIKE_A_PATH.search(raw["target"] or ""):
        raw["path"], raw["target"] = raw["target"], None
    if (raw["path"] or "").lower().endswith(".webp"):
        raise ValueError("screenshots are PNG or JPEG")


@verb(
    "screenshot",
    Effect.OBSERVE,
    "Save a picture of the viewport or of an element, as PNG or, by the file's name, JPEG.",
    Operand("target", kinds.TARGET, optional=True),
    Operand("path", kinds.OUTPUT_FILE, optional=True),
    Flag("--full", "The whole page.", short="-f"),
    arrange=_arrange,
    repeatable=True,
)
async def screenshot(stage: Stage, target: str | None, path: Path | None, full: bool) -> Outcome:
    path = path or stage.harbour.scratch.path("screenshot", ".png")
    jpeg = path.suffix.lower() in (".jpg", ".jpeg")
    if target:
        picture = await (await stage.find(target)).screenshot(type="jpeg" if jpeg else "png")
    else:
        picture = await stage.page.screenshot(type="jpeg" if jpeg else "png", full_page=full)
    path.write_bytes(picture)
    return Outcome({"path": str(path)}, f"Saved {path}", artifacts=[Artifact(path, "image")])
