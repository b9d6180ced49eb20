"""Carries out what a person does at a session's helm, from a console or through a live link."""

from typing import Any

import anyio

from pilothouse.base.origins import complete_url
from pilothouse.base.text import encodable
from pilothouse.browser.errors import as_failure
from pilothouse.browser.live.helm_clipboard import CopySender
from pilothouse.browser.live.http_sign_in import allowing_sign_in
from pilothouse.browser.live.input import FieldEntry
from pilothouse.browser.tab import Tab
from pilothouse.protocol import orders
from pilothouse.protocol.live_view import Gesture, Wheel
from pilothouse.sessions.helm import Helm, HelmRefused, KeysKept, through_link
from pilothouse.sessions.session import Session
from pilothouse.sessions.tab_views import TabView, TabViews
from pilothouse.sessions.take_over import TakeOver

ORDER_SECONDS = 30

_KEYS_SECONDS = 5  # for the keys that were typed before a move to another page
HelmOrder = (
    orders.TakeHelm
    | orders.ReturnHelm
    | orders.SwitchTab
    | orders.Steer
    | orders.AnswerDialog
    | orders.ReleaseField
    | orders.AnswerCodeWarning
    | orders.GoTo
    | orders.Travel
    | orders.OfferFiles
    | orders.FilePart
    | orders.CancelChooser
    | orders.AnswerPicker
    | orders.AnswerSignIn
    | orders.CollectKeys
    | orders.OfferHelm
)


def problem_with(error: Exception) -> str:
    """Says why an order failed, in words for the person who gave it."""
    if isinstance(error, HelmRefused | ValueError):
        return encodable(str(error))
    if isinstance(error, TimeoutError):
        return "The page does not answer."
    return encodable(as_failure(error).message)


class HelmInput:
    """Carries out one person's helm orders.

    Each order takes effect, or takes its place in the input queue, before it first waits. So orders
    that are started in turn keep their order, and none need wait for the one before.
    """

    def __init__(
        self,
        helm: Helm,
        tab_views: TabViews,
        holder: str,
        by: str,
        send: CopySender,
        *,
        invited: bool = False,
    ) -> None:
        """`send` reaches this person alone. `invited` is as in `Helm.take`."""
        self._helm = helm
        self._tab_views = tab_views
        self._holder = holder
        self._by = by
        self._send = send
        self._invited = invited

    async def handle(self, session: Session, order: HelmOrder) -> dict[str, Any] | None:
        """Carries out an order, and returns the fields of its reply, if it has any.

        Every order but `TakeHelm` needs this person to have the helm.
        """
        if isinstance(order, orders.TakeHelm):
            # Whoever reconnects in mid-take has the helm, so the agent's step must still end.
            with anyio.move_on_after(ORDER_SECONDS + 1, shield=True):
                await self._helm.take(session, self._holder, self._by, invited=self._invited)
            return None
        take_over = self.require_helm(session)
        match order:
            case orders.ReturnHelm():
                return await self._give_back(session, take_over, order)
            case orders.ReleaseField():
                take_over.release(order.field, order.released)
            case orders.OfferHelm():
                self._helm.offer(session, order.offered, self._by)
            case orders.CollectKeys():
                return {"keys": await take_over.input.collect_kept(_KEYS_SECONDS)}
            case orders.OfferFiles() | orders.FilePart():
                await take_over.receive_files(order)
            case orders.CancelChooser():
                take_over.chooser.cancel(order.chooser)
            case orders.SwitchTab():
                assert session.browser
                session.browser.activate(session.browser.find_tab(order.tab))
                if take_over.input.stalled:
                    take_over.input.discard("the page does not answer")
            case _:
                tab = session.require_tab()
                take_over.chooser.catch_in(tab)
                take_over.sign_in.listen()
                take_over.clipboard.send = self._send
                take_over.keeps_keys = not through_link(self._holder)
                if isinstance(order, orders.Steer):
                    await _steer(take_over, tab, order.gesture, self._tab_views.of(tab))
                else:
                    await _act(take_over, tab, order)
                    self._tab_views.of(tab).refresh_text()
        return None

    async def _give_back(
        self, session: Session, take_over: TakeOver, order: orders.ReturnHelm
    ) -> dict[str, Any] | None:
        try:
            loss = await self._helm.give_back(
                session,
                self._by,
                order.failure_reason,
                leave_open=order.leave_handoff_open,
                collects_keys=order.collects_keys,
            )
        except KeysKept:
            return {"keys": await take_over.input.collect_kept(0), "take_over": take_over.info}
        if loss:
            raise ValueError(f"The helm is given back, but {loss}")
        return None

    def require_helm(self, session: Session) -> TakeOver:
        """Returns this person's take-over of the session, or raises `ValueError`."""
        take_over = session.take_over
        if session.helm != self._holder or not take_over or take_over.ending:
            raise ValueError(f"You do not have the helm of {session.name}.")
        return take_over


async def _steer(take_over: TakeOver, tab: Tab, gesture: Gesture, view: TabView) -> None:
    """Sends a gesture, and has the page read again as early and as seldom as shows its effect."""
    # What a wheel or typing changes shows in a picture, which a further reading would hold up.
    is_shown = isinstance(gesture, Wheel)

    def show_typing() -> None:
        nonlocal is_shown
        is_shown = True
        view.text.refresh_layer()

    await take_over.input.put(tab, gesture, show_typing)
    if not is_shown:
        view.refresh_text()


async def _act(take_over: TakeOver, tab: Tab, order: HelmOrder) -> None:
    match order:
        case orders.AnswerDialog():
            if order.text and tab.dialog and order.text != tab.dialog.default_value:
                label = " ".join(tab.dialog.message.split()) or "A dialog"
                take_over.note_entry(
                    FieldEntry(field=f"dialog {label}", label=label, value=order.text)
                )
            await tab.answer_dialog(order.accept, order.text)
        case orders.AnswerCodeWarning(reload=False):
            take_over.accept_code()
        case orders.AnswerCodeWarning():
            if emptied := await take_over.remove_code():
                fields = "1 field" if emptied == 1 else f"{emptied} fields"
                raise ValueError(f"The page is clean, but {fields} could not be filled in again.")
        case orders.AnswerPicker(value=None):
            take_over.picker.close()
        case orders.AnswerSignIn(credentials=None):
            take_over.sign_in.cancel(order.sign_in)
        case _ if tab.dialog:
            raise ValueError("Answer the page's dialog first.")
        case orders.AnswerPicker(value=str(value)):
            await take_over.picker.answer(order.picker, value)
        case orders.AnswerSignIn(credentials=(name, password)):
            await take_over.give_credentials(order.sign_in, name, password)
        case orders.GoTo():
            url = complete_url(order.url)
            take_over.note_address(url)
            await take_over.input.flush(_KEYS_SECONDS)
            await allowing_sign_in(tab.page.goto(url, wait_until="commit"))
        case orders.Travel():
            await take_over.input.flush(_KEYS_SECONDS)
            page = tab.page
            moves = {"back": page.go_back, "forward": page.go_forward, "reload": tab.reload}
            await allowing_sign_in(moves[order.direction](wait_until="commit"))
