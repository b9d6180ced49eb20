"""Serves the files of one of the hub's own web pages, which may load nothing from elsewhere."""

from importlib.resources import files

from starlette.requests import Request
from starlette.responses import Response

_MEDIA_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
_NO_FRAMING = {
    "Content-Security-Policy": f"{_POLICY}; frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    # A site that opens the page in a window loses its hold on that window.
    "Cross-Origin-Opener-Policy": "same-origin",
}


class PageFiles:
    """Holds the files of a package's `page` folder."""

    def __init__(self, package: str, *, may_be_framed: bool) -> None:
        self._files = {each.name: each.read_bytes() for each in (files(package) / "page").iterdir()}
        self._headers = _HEADERS if may_be_framed else _HEADERS | _NO_FRAMING

    async def asset(self, request: Request) -> Response:
        """Serves the file that the route's `name` asks for, unless it is a page."""
        name = request.path_params["name"]
        if name not in self._files or name.endswith(".html"):
            return Response(status_code=404, headers=self._headers)
        return self.response(name)

    def response(self, name: str, status: int = 200) -> Response:
        media_type = _MEDIA_TYPES[name.rpartition(".")[2]]
        return Response(self._files[name], status, self._headers, media_type)
