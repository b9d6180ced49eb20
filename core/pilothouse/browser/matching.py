"""Tests whether a URL matches a glob, and whether a frame shows a text."""

import re

from playwright.async_api import Frame

from pilothouse.browser.scripts import script


def url_matches(pattern: str, url: str) -> bool:
    """Says whether a URL matches a glob.

    `**` is anything and `*` is anything but a slash. A pattern with neither matches any part of the
    URL.
    """
    if "*" not in pattern:
        return pattern in url
    parts = re.split(r"(\*+)", pattern)
    stars = {"*": "[^/]*"}
    regex = "".join(stars.get(p, ".*") if p.startswith("*") else re.escape(p) for p in parts)
    return parts.count("**") + parts.count("*") <= 6 and bool(re.fullmatch(regex, url[:2000]))


async def shows_text(frame: Frame, text: str) -> bool:
    """Says whether a frame visibly shows a text, in the same letter case."""
    matches = frame.get_by_text(_spaced(text)).filter(visible=True)
    return bool(await matches.evaluate_all(script("browser/js/any-opaque.js")))


def _spaced(text: str) -> re.Pattern[str]:
    """Makes a pattern of a text, since Playwright matches a plain string in any letter case."""
    return re.compile(
        r"\s+".join(re.sub(r"([^\w\x80-\U0010ffff])", r"\\\1", w) for w in text.split())
    )
