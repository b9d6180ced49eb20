"""The live link: its page, and one WebSocket for each person who has it open."""

import hashlib
import secrets
from collections import Counter
from contextlib import suppress
from importlib.resources import files

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream
from starlette.requests import Request
from starlette.responses import Response
from starlette.websockets import WebSocket, WebSocketDisconnect

from pilothouse.concurrency import spawn
from pilothouse.harbour import Harbour
from pilothouse.hub.helmsman import ORDER_SECONDS, Helmsman, problem_with
from pilothouse.hub.live_feed import Feed
from pilothouse.hub.lookout import Rigging
from pilothouse.links import messages
from pilothouse.links.registry import Kind
from pilothouse.sessions.helm import LINK_HOLDER
from pilothouse.sessions.session import Session
from pilothouse.wire import orders
from pilothouse.wire.state import Model

MOST_VIEWERS = 16  # through each of a session's two links
ENDED, CROWDED = 4404, 4429  # close codes, after which the page does not try again
_WAITING_ORDERS = 256

_MEDIA = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    # With no frame-ancestors, any site may embed the page. It must know the secret to do so.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


class LiveDoor:
    def __init__(self, harbour: Harbour, rigging: Rigging) -> None:
        self._harbour = harbour
        self._rigging = rigging
        self._holders = Counter[str]()  # a phone may be back before its old connection has ended
        folder = files("pilothouse.links") / "page"
        self._files = {file.name: file.read_bytes() for file in folder.iterdir()}

    async def asset(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in self._files or name.endswith(".html"):
            return Response(status_code=404, headers=_HEADERS)
        return self._file(name)

    async def page(self, kind: Kind, request: Request) -> Response:
        if self._harbour.links.resolve(request.path_params["token"], kind):
            return self._file("live.html")
        return self._file("ended.html", 404)

    async def socket(self, kind: Kind, socket: WebSocket) -> None:
        harbour, token = self._harbour, socket.path_params["token"]
        if not harbour.links.resolve(token, kind):
            return await socket.close()
        await socket.accept()
        if not (session := harbour.links.resolve(token, kind)):  # it has just closed
            return await socket.close(ENDED)
        if harbour.links.connected(session, kind) >= MOST_VIEWERS:
            return await socket.close(CROWDED)
        # The page's own secret lets it resume its helm. A holder's id is shown, and so cannot.
        seat = socket.query_params.get("seat") or secrets.token_hex()
        holder = LINK_HOLDER + hashlib.sha256(f"{token}{seat}".encode()).hexdigest()[:24]
        self._holders[holder] += 1
        try:
            with harbour.links.attending(session, kind):
                await _Viewer(harbour, self._rigging, socket, session, kind, holder).serve()
        finally:
            self._holders -= Counter([holder])
            if session.helm == holder and holder not in self._holders:
                grace = harbour.config.settings.policy.helm_grace_seconds
                spawn(harbour.helm.outwait(holder, lambda: self._holders[holder], grace, [session]))

    def _file(self, name: str, status: int = 200) -> Response:
        return Response(self._files[name], status, _HEADERS, _MEDIA[name.rpartition(".")[2]])


class _Viewer:
    def __init__(
        self,
        harbour: Harbour,
        rigging: Rigging,
        socket: WebSocket,
        session: Session,
        kind: Kind,
        holder: str,
    ) -> None:
        self._harbour = harbour
        self._socket = socket
        self._session = session
        self._browsing = session.browsing
        self._view_only = kind == "view"
        self._by = f"live link (viewer {holder.removeprefix(LINK_HOLDER)[:8]})"
        self._helmsman = Helmsman(harbour, rigging, holder, self._by)
        self._feed = Feed(harbour, rigging, session, None if kind == "view" else holder, self._send)

    @property
    def _ended(self) -> bool:
        return self._session.browsing is not self._browsing

    async def serve(self) -> None:
        async with anyio.create_task_group() as group:
            group.start_soon(self._feed.run)
            group.start_soon(self._listen, group.cancel_scope)
            await self._harbour.beacon.until(lambda: self._ended)
            group.cancel_scope.cancel()
        if self._ended:
            with suppress(WebSocketDisconnect, RuntimeError):
                await self._socket.close(ENDED)

    async def _listen(self, connection: anyio.CancelScope) -> None:
        queue, waiting = anyio.create_memory_object_stream[messages.Deed](_WAITING_ORDERS)
        with queue, waiting:
            async with anyio.create_task_group() as group:
                group.start_soon(self._work_through, waiting)
                while (message := await self._socket.receive())["type"] == "websocket.receive":
                    try:
                        order = messages.read_order(message.get("text") or "", self._session.name)
                    except ValueError as error:
                        await self._send(messages.Done(problem=str(error)))
                        continue
                    if isinstance(order, messages.Look):
                        self._feed.look(order.looking)
                    elif isinstance(order, messages.Shown):
                        self._feed.shown()
                    else:
                        await queue.send(order)
                connection.cancel()

    async def _work_through(self, waiting: MemoryObjectReceiveStream[messages.Deed]) -> None:
        async for order in waiting:
            if self._ended:
                return
            problem = None
            try:
                with anyio.fail_after(ORDER_SECONDS):
                    await self._obey(order)
            except Exception as error:
                problem = self._session.redactor.text(problem_with(error))
                if self._feed.shut_out:  # the error may name the page
                    problem = "Someone else has the helm."
            if not waiting.statistics().current_buffer_used:
                self._feed.stir()
            await self._feed.send_state()
            await self._send(messages.Done(problem=problem))

    async def _obey(self, order: messages.Deed) -> None:
        if self._view_only:
            raise ValueError("This link is for watching only.")
        if isinstance(order, orders.Travel):
            # The page may take long to go, or ask first in a dialog, which must be answerable.
            spawn(self._travel(order))
        elif not isinstance(order, messages.Decline):
            await self._helmsman.obey(self._session, order)
        elif self._feed.shut_out or not self._feed.handoffs:
            raise ValueError("No hand-off is waiting for you.")
        else:
            for ticket in self._feed.handoffs:
                self._harbour.tickets.settle(ticket, "failed", order.reason, self._by)
            if self._feed.at_helm:
                self._harbour.helm.give_back(self._session, self._by)

    async def _travel(self, order: orders.Travel) -> None:
        try:
            await self._helmsman.obey(self._session, order)
        except Exception as error:
            if self._feed.at_helm:
                text = self._session.redactor.text(problem_with(error))
                await self._send(messages.Notice(text=text))

    async def _send(self, event: Model) -> None:
        if not self._ended:
            with suppress(WebSocketDisconnect, RuntimeError):  # the receiving side notices
                await self._socket.send_text(event.model_dump_json())
