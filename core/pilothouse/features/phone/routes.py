"""Serves the phone page, and lets onto its socket only a paired device or one with a code.

The page's files hold no data. The page offers its secrets as WebSocket subprotocols, which no URL
or log shows. There is no cookie, so no other site and no other port is ever sent a credential.
"""

from contextlib import suppress

import anyio
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from pilothouse.features.links.page_files import PageFiles
from pilothouse.features.phone.device_socket import DeviceSocket
from pilothouse.features.phone.devices import Device
from pilothouse.features.phone.messages import PairingStep
from pilothouse.features.phone.pictures import RequestPictures
from pilothouse.features.phone.service import Phones, is_private
from pilothouse.pipeline.core import Core

SUBPROTOCOL = "pilothouse"


def _by_kind(secrets: list[str]) -> dict[str, str]:
    """Reads secrets of the forms `device.CREDENTIAL` and `pair.CODE`."""
    return {kind: value for kind, _, value in (each.partition(".") for each in secrets)}


class PhoneRoutes:
    """The HTTP and WebSocket handlers of the phone page."""

    def __init__(self, core: Core, phones: Phones, pictures: RequestPictures) -> None:
        self._core = core
        self._phones = phones
        self._pictures = pictures
        self._files = PageFiles("pilothouse.features.phone", may_be_framed=False)

    def all(self) -> list[BaseRoute]:
        return [
            Route("/phone", self._add_slash),
            Route("/phone/", self._page),
            Route("/phone/verify", self._verify),
            Route("/phone/{name}", self._files.asset),
            WebSocketRoute("/phone/socket", self._socket),
        ]

    async def _add_slash(self, request: Request) -> Response:
        return RedirectResponse("phone/")

    async def _page(self, request: Request) -> Response:
        return self._files.response("phone.html")

    async def _verify(self, request: Request) -> Response:
        """Tells the page whether its secrets are good, which a refused socket cannot."""
        offered = _by_kind(request.headers.get("pilothouse-secrets", "").split())
        status = 204 if self._admits(offered) else 401
        return Response(status_code=status, headers={"Cache-Control": "no-store"})

    def _admits(self, offered: dict[str, str]) -> bool:
        if "pair" in offered:
            return self._phones.knows_code(offered["pair"])
        return bool(self._phones.devices.holder_of(offered.get("device", "")))

    async def _socket(self, socket: WebSocket) -> None:
        """Refuses a stranger before the handshake, after which it could send huge messages."""
        offered = _by_kind(socket.scope["subprotocols"])
        # The port has refused every origin but its own. This also refuses its own over plain HTTP.
        private = is_private(socket.headers.get("origin", ""))
        if not (private and SUBPROTOCOL in offered and self._admits(offered)):
            return await socket.close()
        device = self._phones.devices.holder_of(offered.get("device", ""))
        with suppress(WebSocketDisconnect, RuntimeError):
            await socket.accept(SUBPROTOCOL)
            if "pair" in offered:
                await self._pair(socket, offered["pair"], device)
            elif device:
                await self._serve(socket, device)
            await socket.close()
        return None

    async def _serve(self, socket: WebSocket, device: Device) -> None:
        served = DeviceSocket(self._core, socket, device, self._phones.devices, self._pictures)
        with self._phones.connection(device):
            await served.serve()

    async def _pair(self, socket: WebSocket, code: str, replaced: Device | None) -> None:
        """Claims a code, waits for the operator, and sends the device its credential."""

        async def send(step: PairingStep) -> None:
            await socket.send_text(step.model_dump_json())

        try:
            name = socket.query_params.get("name", "")
            pairing = self._phones.claim_pairing(code, name, replaced)
        except ValueError as error:
            return await send(PairingStep(problem=str(error)))

        async def end_with_connection() -> None:
            await socket.receive()  # the page has nothing to say, so this is its leaving
            pairing.end("The device left before it was confirmed.")

        try:
            await send(PairingStep(check=pairing.info.check))
            async with anyio.create_task_group() as group:
                group.start_soon(end_with_connection)
                await self._core.changes.wait_until(lambda: not pairing.under_way)
                group.cancel_scope.cancel()
            await send(PairingStep(credential=pairing.credential, problem=pairing.info.problem))
        finally:
            pairing.credential = ""
            pairing.end("The device left before it was confirmed.")
        return None
