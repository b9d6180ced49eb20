"""The JavaScript that runs in pages, from the `js` folder."""

from functools import cache
from importlib.resources import files


@cache
def script(name: str) -> str:
    return (files("pilothouse.browser") / "js" / f"{name}.js").read_text("utf-8")


def on_all_fields(name: str) -> str:
    """A script that takes a list of fields, given all those of its document."""
    return f"() => ({script(name)})(({script('all-fields')})())"
