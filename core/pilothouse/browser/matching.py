"""Tests whether a URL matches a glob."""

import re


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
