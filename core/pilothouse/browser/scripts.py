"""The JavaScript that runs in pages, from the `js` folder."""

from functools import cache
from importlib.resources import files


@cache
def script(name: str) -> str:
    return (files("pilothouse.browser") / "js" / f"{name}.js").read_text("utf-8")


@cache
def on_all_fields(name: str) -> str:
    """Calls a script with all the fields of its document, its argument, and `field-names`."""
    fields, names = script("all-fields"), script("field-names")
    return f"(given) => ({script(name)})(({fields})(), given, ({names}))"
