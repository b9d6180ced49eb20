"""Serves the live link: its page, and one WebSocket for each person who has it open."""

import hashlib
import secrets
from collections import Counter
from contextlib import suppress
from urllib.parse import quote

import anyio
import anyio.lowlevel
from anyio.streams.memory import MemoryObjectReceiveStream
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.websockets import WebSocket, WebSocketDisconnect

from pilothouse.base.concurrency import spawn
from pilothouse.features.links import messages
from pilothouse.features.links.admission import LinkAdmission
from pilothouse.features.links.page_files import PageFiles
from pilothouse.features.links.registry import Link, LinkKind, Links
from pilothouse.features.links.viewer_stream import ViewerStream
from pilothouse.pipeline.core import Core
from pilothouse.protocol import orders
from pilothouse.protocol.state import Model
from pilothouse.sessions.helm import DEVICE_HOLDER, LINK_HOLDER, answerer_of
from pilothouse.sessions.helm_input import ORDER_SECONDS, HelmInput, problem_with

MAX_VIEWERS = 16  # through each of a session's two links
ENDED, CROWDED = 4404, 4429  # close codes, after which the page does not try again
_WAITING_ORDERS = 256
_OTHER_APP_SECONDS = 120


class LiveLinkRoutes:
    """The HTTP and WebSocket handlers of live and view-only links."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._links = core.service(Links)
        self._holders = Counter[str]()  # a phone may be back before its old connection has ended
        # Any site may embed the page. It must know the secret to do so.
        self.files = PageFiles("pilothouse.features.links", may_be_framed=True)

    async def page(self, kind: LinkKind, request: Request) -> Response:
        if self._links.resolve(request.path_params["token"], kind):
            return self.files.response("live.html")
        return self.files.response("ended.html", 404)

    async def without_slash(self, request: Request) -> Response:
        """Redirects a link that has gained a slash, under which the page finds no assets."""
        return RedirectResponse(f"../{quote(request.path_params['token'], safe='')}")

    async def socket(self, kind: LinkKind, socket: WebSocket) -> None:
        """Serves one viewer. If they leave at the helm, it is kept for them for a grace period."""
        core, token = self._core, socket.path_params["token"]
        if not self._links.resolve(token, kind):
            return await socket.close()
        await socket.accept()
        if not (link := self._links.resolve(token, kind)):  # it has just closed
            return await socket.close(ENDED)
        session = link.session
        if session.link_clients[kind] >= MAX_VIEWERS:
            return await socket.close(CROWDED)
        # The page resumes its helm with a secret of its own, which is hashed: holder ids are shown.
        kind_of_holder, seat = LINK_HOLDER, socket.query_params.get("seat") or secrets.token_hex()
        if link.from_phone_page:  # it has one viewer, who may come back in another tab
            kind_of_holder, seat = DEVICE_HOLDER, ""
        holder = kind_of_holder + hashlib.sha256(f"{token}{seat}".encode()).hexdigest()[:24]
        self._holders[holder] += 1
        try:
            with self._links.track_client(session, kind):
                await _ViewerSocket(core, socket, link, holder).serve()
        finally:
            self._holders -= Counter([holder])
            if session.helm == holder and holder not in self._holders:
                spawn(self._release_after_grace(link, holder))

    async def _release_after_grace(self, link: Link, holder: str) -> None:
        """Gives back the helm of a viewer who has left, unless they return while the link works."""
        core, session = self._core, link.session

        def is_over() -> bool:
            return bool(self._holders[holder]) or not self._links.resolve(link.token, link.kind)

        def may_be_in_another_app() -> bool:
            """A phone drops the connection while its chooser or an app with a code is in front."""
            kinds = {request.info.kind for request in core.requests.of_session(session.name)}
            is_choosing = session.take_over and session.take_over.chooser.info
            return bool(is_choosing or (link.from_phone_page and "handoff" in kinds))

        grace = core.config.settings.policy.helm_grace_seconds
        await core.changes.wait_until(is_over, grace)
        await core.changes.wait_until(
            lambda: is_over() or not may_be_in_another_app(), _OTHER_APP_SECONDS - grace
        )
        if session.helm == holder and not self._holders[holder]:
            await core.helm.give_back(session, None)


class _ViewerSocket:
    """One viewer's connection. It runs their orders, beside the `ViewerStream` that they see."""

    def __init__(self, core: Core, socket: WebSocket, link: Link, holder: str) -> None:
        self._core = core
        self._socket = socket
        self._session = link.session
        self._link = link
        self._holder = holder
        self._view_only = link.kind == "view"
        self._admission = LinkAdmission(core, link, holder)
        self._stream = ViewerStream(
            core,
            link,
            None if self._view_only else holder,
            self._admission,
            self._send,
        )

    @property
    def _helm_input(self) -> HelmInput:
        core, by, invited = self._core, self._admission.name, bool(self._link.owner)
        return HelmInput(core.helm, core.tab_views, self._holder, by, self._send, invited=invited)

    @property
    def _ended(self) -> bool:
        return not self._core.service(Links).resolve(self._link.token, self._link.kind)

    async def serve(self) -> None:
        """Returns when the viewer disconnects, or the link has ended."""
        async with anyio.create_task_group() as group:
            group.start_soon(self._stream.run)
            group.start_soon(self._listen, group.cancel_scope)
            await self._core.changes.wait_until(lambda: self._ended)
            group.cancel_scope.cancel()
        self._admission.withdraw()
        if self._ended:
            with suppress(WebSocketDisconnect, RuntimeError):
                await self._socket.close(ENDED)

    async def _listen(self, connection: anyio.CancelScope) -> None:
        queue, waiting = anyio.create_memory_object_stream[messages.ViewerOrder](_WAITING_ORDERS)
        with queue, waiting:
            async with anyio.create_task_group() as group:
                group.start_soon(self._run_orders, waiting)
                while (message := await self._socket.receive())["type"] == "websocket.receive":
                    try:
                        order = messages.read_order(message.get("text") or "", self._session.name)
                    except ValueError as error:
                        await self._send(messages.Done(problem=str(error)))
                        continue
                    if isinstance(order, messages.SetVisible):
                        self._stream.set_visible(order.looking)
                    elif isinstance(order, messages.FrameAck):
                        self._stream.acknowledge_frame()
                    else:
                        await queue.send(order)
                connection.cancel()

    async def _run_orders(self, waiting: MemoryObjectReceiveStream[messages.ViewerOrder]) -> None:
        """Starts the viewer's orders in turn.

        A page may stall at any order, so only `TakeHelm` is awaited before the next begins.
        """
        async for order in waiting:
            if self._ended:
                return
            if isinstance(order, orders.TakeHelm):
                await self._run_order(order)
            else:
                spawn(self._run_order(order))
                await anyio.lowlevel.checkpoint()  # it begins before the next order does

    async def _run_order(self, order: messages.ViewerOrder) -> None:
        """Checks and runs one order, and answers it with the new state and a `Done`."""
        problem = None
        try:
            if self._view_only:
                raise ValueError("This link is for watching only.")
            if isinstance(order, messages.Decline):
                self._require_handoff()
            if isinstance(order, orders.TakeHelm | messages.Decline):
                await self._admission.require()
            with anyio.fail_after(ORDER_SECONDS):
                await self._apply(order)
        except Exception as error:
            problem = self._session.redactor.text(problem_with(error))
            if self._stream.excluded:  # the error may name the page
                problem = "Someone else has the helm."
        self._stream.recheck_focus()
        await self._stream.send_state()
        await self._send(messages.Done(order=order.order, problem=problem))

    async def _apply(self, order: messages.ViewerOrder) -> None:
        if isinstance(order, orders.Travel):
            # The navigation may be slow, or ask first in a dialog, which must be answerable.
            spawn(self._navigate(order))
        elif not isinstance(order, messages.Decline):
            await self._helm_input.handle(self._session, order)
        else:
            self._require_handoff()  # again, since the admission may have taken a while
            by = self._admission.name
            for request in self._stream.handoffs:
                self._core.requests.settle(
                    request, "failed", order.reason, by, answerer_of(self._holder)
                )
            if self._stream.at_helm:
                await self._core.helm.give_back(self._session, by)

    def _require_handoff(self) -> None:
        if self._stream.excluded or not self._stream.handoffs:
            raise ValueError("The agent is not asking for help.")

    async def _navigate(self, order: orders.Travel) -> None:
        try:
            await self._helm_input.handle(self._session, order)
        except Exception as error:
            if self._stream.at_helm:
                text = self._session.redactor.text(problem_with(error))
                await self._send(messages.ViewerNotice(text=text))

    async def _send(self, event: Model) -> None:
        if not self._ended:
            with suppress(WebSocketDisconnect, RuntimeError):  # the receiving side notices
                await self._socket.send_text(event.model_dump_json())
