"""The in-page code of this package, as expressions for Playwright to evaluate."""

from importlib.resources import files

from pilothouse.browser.scripts import script

_SHARED = {"everyField": "all-fields", "namesOf": "field-names", "asksForSecret": "asks-for-secret"}


def _entry(function: str, *sources: str) -> str:
    folder = files("pilothouse.browser.live") / "js"
    code = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in ("dom", *sources))
    if "secrets" in sources:
        code += "".join(
            f"const {name} = (\n{script(f'browser/js/{file}.js')});"
            for name, file in _SHARED.items()
        )
    return f"(...given) => {{\n{code}\nreturn {function}(...given);\n}}"


READ_LAYER = _entry("readLayer", "sight", "prose", "controls", "menu", "layer")
PLACE_FRAME = _entry("placeFrame", "sight")
SEEN_THROUGH = _entry("seenThrough", "sight")
AIM = _entry("aim")
POINT_INSIDE = _entry("pointInside")
PREPARE = _entry("prepare", "secrets", "menu", "gesture")
OFFER_PASTE = _entry("offerPaste", "gesture")
CHANGED_ENTRIES = _entry("changedEntries", "secrets")
DESCRIBE_FOCUS = _entry("describeFocus", "secrets", "menu", "focus")
LEGIBLE = _entry("legible", "secrets", "exposure")
