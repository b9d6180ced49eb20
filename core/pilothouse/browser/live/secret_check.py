"""Tells whether a picture of a page would give away what was typed into it in private."""

import json
from typing import Any

import anyio
import anyio.to_thread
from playwright.async_api import Error, Page

from pilothouse.browser import page_world
from pilothouse.browser.scripts import script
from pilothouse.redaction import PrivateValues, Redactor

_READABLE_CONTENT = script("browser/live/js/readable-content.js")
_TIMEOUT_SECONDS = 2.0


async def shows_private(page: Page, private: PrivateValues) -> bool | None:
    """Says whether any frame of a page shows one of the private values.

    Returns None if the page did not answer, as when it is busy, navigating or held by a dialog.
    """
    try:
        with anyio.fail_after(_TIMEOUT_SECONDS):
            # A frame that has not loaded yet never answers.
            answers = [
                await page_world.evaluate(frame, _READABLE_CONTENT)
                for frame in page.frames
                if frame.url
            ]
        documents = [json.loads(answer) for answer in answers]
        fields = [field for document in documents for field in document["fields"]]
        if any(map(private.in_pictured_field, fields)):
            return True
        contents = [*(each["texts"] for each in documents), *(each["value"] for each in fields)]
    except (Error, TimeoutError, ValueError, TypeError, KeyError):  # a page can break our script
        return None
    return await anyio.to_thread.run_sync(_holds_private, contents, Redactor(private))


def _holds_private(contents: Any, redactor: Redactor) -> bool:
    """Says whether the private values mask anything that a plain redactor would not.

    Unlike a recording, the live view is not withheld for other secrets, such as a URL's token.
    """
    plain = Redactor().data(contents, from_page=True)
    return bool(redactor.data(contents, from_page=True) != plain)
