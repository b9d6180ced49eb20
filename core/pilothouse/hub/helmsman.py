"""What one person does at a session's helm, whether from a console or through a live link."""

import re

import anyio

from pilothouse.harbour import Harbour
from pilothouse.hub.lookout import Rigging
from pilothouse.origins import complete_url
from pilothouse.pipeline.runner import as_failure
from pilothouse.sessions.helm import HelmRefused
from pilothouse.sessions.session import Session
from pilothouse.text import encodable
from pilothouse.wire import orders

ORDER_SECONDS = 30

Steering = orders.Steer | orders.GoTo | orders.Travel | orders.AnswerDialog
HelmOrder = orders.TakeHelm | orders.ReturnHelm | orders.SwitchTab | Steering
_ASKS_FOR_SECRET = re.compile(r"pass|secret|token|code|card|\b(pin|otp|cvv|key)\b", re.IGNORECASE)


def problem_with(error: Exception) -> str:
    """Why an order failed, in words for the person who gave it."""
    if isinstance(error, HelmRefused | ValueError):
        return encodable(str(error))
    if isinstance(error, TimeoutError):
        return "The page does not answer."
    return encodable(as_failure(error).message)


class Helmsman:
    def __init__(self, harbour: Harbour, rigging: Rigging, holder: str, by: str) -> None:
        self._helm = harbour.helm
        self._rigging = rigging
        self._holder = holder
        self._by = by

    async def obey(self, session: Session, order: HelmOrder) -> None:
        if isinstance(order, orders.TakeHelm):
            # Whoever reconnects in mid-take has the helm, so the agent's step must still end.
            with anyio.move_on_after(ORDER_SECONDS + 1, shield=True):
                await self._helm.take(session, self._holder, self._by)
        elif session.helm != self._holder:
            raise ValueError(f"You do not have the helm of {session.name}.")
        elif isinstance(order, orders.ReturnHelm):
            self._helm.give_back(session, self._by, order.failure_reason)
        elif isinstance(order, orders.SwitchTab):
            assert session.browsing
            session.browsing.activate(session.browsing.find_tab(order.tab))
        else:
            await self._steer(session, order)

    async def _steer(self, session: Session, order: Steering) -> None:
        tab = session.require_tab()
        gear = self._rigging.of(session, tab)
        if isinstance(order, orders.AnswerDialog):
            if order.text and tab.dialog and _ASKS_FOR_SECRET.search(tab.dialog.message):
                session.private.add(order.text)
            await tab.answer_dialog(order.accept, order.text)
        elif tab.dialog and isinstance(order, orders.Steer):
            return  # such as the release of the click that opened it
        elif tab.dialog:
            raise ValueError("Answer the page's dialog first.")
        elif isinstance(order, orders.Steer):
            await gear.steering.apply(order.gesture)
        elif isinstance(order, orders.GoTo):
            await tab.page.goto(complete_url(order.url), wait_until="commit")
        else:
            page = tab.page
            moves = {"back": page.go_back, "forward": page.go_forward, "reload": page.reload}
            await moves[order.direction](wait_until="commit")
        gear.camera.nudge()
