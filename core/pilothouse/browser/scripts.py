"""The JavaScript that runs in pages, from the `js` folder."""

from functools import cache
from importlib.resources import files


@cache
def script(path: str) -> str:
    """Returns the source of a `.js` file, given its path from the `pilothouse` package."""
    return files("pilothouse").joinpath(path).read_text("utf-8")


@cache
def on_all_fields(name: str) -> str:
    """Calls a script with all the fields of its document, its argument, and `field-names`."""
    fields, names = script("browser/js/all-fields.js"), script("browser/js/field-names.js")
    return f"(given) => ({script(name)})(({fields})(), given, ({names}))"
