"""Serves one paired device's page: sends it the queue, and carries out its orders."""

import time
from contextlib import suppress

import anyio
import anyio.to_thread
from starlette.websockets import WebSocket, WebSocketDisconnect

from pilothouse.features.links.registry import Links
from pilothouse.features.phone import messages
from pilothouse.features.phone.devices import Device, Devices
from pilothouse.features.phone.pictures import RequestPictures
from pilothouse.features.phone.views import listed_agents, queue_state, request_view
from pilothouse.pipeline.console_context import operator_name
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.decisions import decide, pending_request
from pilothouse.protocol import orders
from pilothouse.protocol.state import Model
from pilothouse.sessions.helm_input import problem_with

_BURST_SECONDS = 0.03
_BEAT_SECONDS = 2
_LATEST_SECONDS = 10  # from a beat to an order. The page gives up on an order after 12


class DeviceSocket:
    """One connection of a paired device. A slow one skips states, and slows no agent."""

    def __init__(
        self,
        core: Core,
        socket: WebSocket,
        device: Device,
        devices: Devices,
        pictures: RequestPictures,
    ) -> None:
        self._core = core
        self._socket = socket
        self._device = device
        self._devices = devices
        self._pictures = pictures
        self._by = operator_name(device.label)
        self._wanted: str | None = None  # the request that the page has asked for
        self._shown: str | None = None  # the one that it has been sent, and so may decide
        self._sent: dict[type[Model], Model] = {}

    @property
    def _revoked(self) -> bool:
        return self._device not in self._devices.all

    async def serve(self) -> None:
        """Returns when the page disconnects, or its device is revoked."""
        async with anyio.create_task_group() as group:
            group.start_soon(self._send_beats)
            group.start_soon(self._send_updates)
            group.start_soon(self._listen, group.cancel_scope)
            await self._core.changes.wait_until(lambda: self._revoked)
            group.cancel_scope.cancel()

    async def _listen(self, connection: anyio.CancelScope) -> None:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            if self._revoked:
                break
            try:
                result = await self._run(messages.read_order(message.get("text") or ""))
            except Exception as error:
                result = messages.OrderResult(problem=problem_with(error))
            if result:
                await self._send(result)
        connection.cancel()

    async def _run(self, order: messages.DeviceOrder) -> messages.OrderResult | None:
        core, by = self._core, self._by
        match order:
            case messages.ShowRequest():
                self._wanted, self._shown = order.request, None
                self._sent.clear()
                core.changes.notify()
                return None
            case _ if not 0 <= time.monotonic() - order.beat < _LATEST_SECONDS:
                raise ValueError("That took too long to reach the hub, so nothing was done.")
            case messages.PauseAgent():
                if order.agent not in (None, *listed_agents(core)):
                    raise ValueError("That agent has gone.")
                core.helm.pause(order.agent, order.paused, by)
            case _ if order.request != self._shown:
                pending_request(core, order.request)
                raise ValueError("Open the request before you answer it.")
            case messages.ApproveOnce():
                decide(core, orders.Approve(request=order.request), by)
            case messages.DenyOnce():
                decide(core, orders.Deny(request=order.request, reason=order.text), by)
            case messages.AnswerQuestion():
                decide(core, orders.Answer(request=order.request, text=order.text), by)
            case messages.TakeHandoff():
                return messages.OrderResult(path=await self._live_link(order.request))
        return messages.OrderResult()

    async def _live_link(self, handoff: str) -> str:
        """Returns the path of a live link that is this device's own, and ends if it is revoked."""
        core, links = self._core, self._core.service(Links)
        session = core.sessions.all[pending_request(core, handoff, "handoff").info.session]
        url = await links.url(session, "live", self._device.label)
        core.journal.add("control", "", session.name, "Was given the live link", "ok", by=self._by)
        return url.removeprefix(links.address.base_url)

    async def _send_beats(self) -> None:
        while True:
            await self._send(messages.Heartbeat(at=time.monotonic()))
            await anyio.sleep(_BEAT_SECONDS)

    async def _send_updates(self) -> None:
        changes = self._core.changes
        while True:
            seen = changes.revision
            await self._send_if_changed(queue_state(self._core, self._device))
            if self._wanted:
                await self._send_request(self._wanted)
            await anyio.sleep(_BURST_SECONDS)
            await changes.wait_past(seen)

    async def _send_request(self, id: str) -> None:
        """Sends what the page lacks of a request: its view, its picture, or how it has ended."""
        requests = self._core.requests
        if not (request := requests.pending.get(id)):
            ending = messages.RequestEnded(request=id, text=requests.ending_of(id))
            return await self._send_if_changed(ending)
        if self._shown != id:
            view = await anyio.to_thread.run_sync(request_view, request.info)  # a source is long
            if self._wanted != id:
                return None
            self._shown = id
            await self._send(view)
        if picture := self._pictures.taken.get(id):
            await self._send_if_changed(picture)
        return None

    async def _send_if_changed(self, event: Model) -> None:
        if self._sent.get(type(event)) != event:
            self._sent[type(event)] = event
            await self._send(event)

    async def _send(self, event: Model) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # `_listen` notices
            await self._socket.send_text(event.model_dump_json())
