"""Reads the headers and bodies of requests, in forms that redaction can search."""

from contextlib import suppress
from email.parser import BytesParser
from email.policy import HTTP
from urllib.parse import urlencode

from playwright.async_api import Error, Request

from pilothouse.browser.logs import NetworkEntry

BODY_BYTES = 2 * 1024 * 1024


class NoBody(Exception):
    """Means that a body cannot be shown. Its message says why."""


def media_type(headers: dict[str, str]) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


def as_text(body: bytes) -> str:
    """Decodes a body as UTF-8, or raises `NoBody`.

    Other bytes are never shown, because they could carry a secret past the masks.
    """
    _check_size(len(body))
    with suppress(UnicodeDecodeError):
        if b"\0" not in body:
            return body.decode()
    raise NoBody(f"{len(body):,} bytes that are not UTF-8 text")


def request_text(request: Request) -> str | None:
    """Returns a request's body as text, the reason why it is not shown, or None if it has none.

    A multipart form is given as a URL-encoded one, which puts each value next to its name.
    """
    if not (body := request.post_data_buffer):
        return None
    try:
        if media_type(request.headers) != "multipart/form-data":
            return as_text(body)
        _check_size(len(body))
        head = f"Content-Type: {request.headers['content-type']}\r\n\r\n".encode()
        fields = []
        for part in BytesParser(policy=HTTP).parsebytes(head + body).iter_parts():
            name, file = part.get_param("name", "", "content-disposition"), part.get_filename()
            fields.append((str(name), part.get_payload(decode=True) if file is None else file))
        return urlencode(fields)
    except NoBody as why:
        return f"({why})"


async def response_body(entry: NetworkEntry) -> bytes:
    """Returns the response's body, or raises `NoBody`."""
    response = entry.response
    if not entry.ended:
        raise NoBody("the request has not ended")
    if entry.failure or not response:
        raise NoBody("the request failed")
    request, declared = entry.request, response.headers.get("content-length", "")
    if request.redirected_to or request.method == "HEAD" or response.status in (204, 205):
        return b""
    if declared.isdecimal():
        _check_size(int(declared))
    try:
        body = await response.body()
    except Error:
        raise NoBody("the browser no longer has it") from None
    if not body and declared != "0":  # as for a body that the page read as a Blob
        raise NoBody("the browser kept none")
    _check_size(len(body))
    return body


async def headers_of(entry: NetworkEntry) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the request's headers and the response's.

    The cookie headers are known only for a request that was answered.
    """
    request, response = entry.request, entry.response
    if response and entry.ended:
        with suppress(Error):
            return await request.all_headers(), await response.all_headers()
    return request.headers, response.headers if response else {}


def _check_size(size: int) -> None:
    if size > BODY_BYTES:
        raise NoBody(f"{size:,} bytes, over the limit of {BODY_BYTES:,}")
