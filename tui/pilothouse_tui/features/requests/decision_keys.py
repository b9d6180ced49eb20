"""Defines the keys that approve, deny or answer a request."""

from typing import Literal

from textual import events
from textual.screen import Screen

from pilothouse.protocol.orders import Answer, Approve, Deny
from pilothouse.protocol.state import RequestInfo
from pilothouse_tui.features.requests.not_opened import NotOpenedScreen
from pilothouse_tui.features.requests.pane import RequestPane
from pilothouse_tui.features.requests.review_state import ReviewState
from pilothouse_tui.keymap.key_labels import format_keys
from pilothouse_tui.keymap.shared_bindings import command
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.widgets.confirm import ConfirmScreen
from pilothouse_tui.widgets.prompt import PromptScreen


def _offers(request: RequestInfo, scope: object) -> bool:
    """Whether a request may be approved or denied with this scope."""
    if request.kind != "approval":
        return False
    return scope in ("once", "read-only") or bool(
        request.sites if scope == "site" else request.grant
    )


class DecisionKeys(Screen[None]):
    """The base of the screens that hold a `RequestPane`. It gives them the decision keys."""

    OPERATOR_KEYS = [
        "request.yes",
        "request.no",
        "request.reason",
        "request.session",
        "request.always",
        "request.site",
        "request.never",
        "request.read-only",
        "request.reply",
        "request.choice-*",
    ]
    BINDINGS = [
        command("y", "approve('once')", "Approve", "Let this request run once", id="request.yes"),
        command("n", "deny", "Deny", "Do not let this request go on", id="request.no"),
        command(
            "d",
            "deny_with_reason",
            "Deny with a reason",
            "Deny this request and tell the agent why",
            id="request.reason",
        ),
        command(
            "s",
            "approve('session')",
            "Allow for this session",
            "Approve, and let the agent do this again until the session ends",
            id="request.session",
        ),
        command(
            "a",
            "approve('always')",
            "Allow always",
            "Approve, and let the agent do this again in any session",
            id="request.always",
        ),
        command(
            "S",
            "approve('site')",
            "Trust the whole site",
            "Let this agent make any change on this site, always",
            id="request.site",
        ),
        command(
            "D",
            "deny('always')",
            "Never allow this",
            "Deny this, from now on and for every agent",
            id="request.never",
        ),
        command(
            "K",
            "deny('read-only')",
            "Keep read-only",
            "Deny this request, and every change by its session",
            id="request.read-only",
        ),
        command("r", "reply", "Reply", "Answer this question in words", id="request.reply"),
        command("c", "compare", "Diff", "Compare with the denied source", id="request.compare"),
        command("space,pagedown", "read('page_down')", "Read on", id="request.page-down"),
        command("b,pageup", "read('page_up')", "Read back", id="request.page-up"),
        command("home", "read('home')", "Start", id="request.start"),
        command("end", "read('end')", "End", id="request.end"),
        *(
            command(str(number), f"choose({number})", "Choose", id=f"request.choice-{number}")
            for number in range(1, 10)
        ),
    ]

    def __init__(self, hub: HubClient, pane: RequestPane) -> None:
        super().__init__()
        self.hub = hub
        self.pane = pane

    def after_decision(self) -> None:
        """React to a decision made on this screen. By default this does nothing."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        review = self.pane.review
        request = review.request if review else None
        match action:
            case "approve" | "deny" if parameters:
                return request is not None and _offers(request, parameters[0])
            case "deny" | "deny_with_reason" | "read" | "review":
                return request is not None
            case "reply" | "choose" if request:
                return request.kind == "question"
            case "compare" if review:
                return review.denied_body is not None
        return action not in ("reply", "choose", "compare")

    def note_key(self, event: events.Key) -> None:
        """Hear of a key before any binding does. Space is left out, since it pages down."""
        if (review := self.pane.review) and event.is_printable and event.key != "space":
            review.note_key()

    def action_read(self, target: str) -> None:
        document = self.pane.document
        page = max(document.size.height - 1, 1)
        y = {
            "home": 0,
            "end": document.max_scroll_y,
            "page_up": document.scroll_y - page,
            "page_down": document.scroll_y + page,
        }[target]
        document.scroll_to(y=y, animate=False, immediate=True)

    def action_compare(self) -> None:
        if review := self.pane.review:
            review.as_diff = not review.as_diff
            self.pane.show(review)

    async def action_approve(self, scope: Literal["once", "session", "always", "site"]) -> None:
        if not (review := self.decidable_review()):
            return
        request = review.request
        order = Approve(request=request.id, scope=scope)
        if not review.end_seen:
            advice = format_keys(self.app, "Read to the end first: {request.page-down} pages down.")
            self.notify(advice, severity="warning")
        elif scope in ("always", "site"):
            verb, what = "Allow always", request.grant
            if scope == "site":
                verb = "Trust the whole site"
                what = f"make any change on {', '.join(request.sites)}, such as paying or deleting"
            consequence = f"In any session, and without asking you, {request.agent} may {what}."
            await self.app.push_screen(
                ConfirmScreen(f"{verb}?", consequence, verb),
                lambda sure: self._decide(review, order) if sure else None,
            )
        else:
            self._decide(review, order)

    def action_deny(self, scope: Literal["once", "always", "read-only"] = "once") -> None:
        if not (review := self.decidable_review()):
            return
        request = review.request
        notices = {
            "always": f"No agent may {request.grant}.",
            "read-only": f"Session {request.session} is read-only.",
        }
        self._decide(review, Deny(request=request.id, scope=scope), notices.get(scope, ""))

    async def action_deny_with_reason(self) -> None:
        if not (review := await self._review_for_typing()):
            return
        request = review.request

        def deny(reason: str | None) -> None:
            if reason is not None:
                self._decide(review, Deny(request=request.id, reason=reason))

        prompt = PromptScreen(f"Tell {request.agent} why not", request.body, "Deny", optional=True)
        await self.app.push_screen(prompt, deny)

    async def action_reply(self) -> None:
        if not (review := await self._review_for_typing()):
            return
        request = review.request

        def answer(text: str | None) -> None:
            if text:
                self._decide(review, Answer(request=request.id, text=text))

        prompt = PromptScreen(f"Answer {request.agent}", request.body, "Send")
        await self.app.push_screen(prompt, answer)

    def action_choose(self, number: int) -> None:
        if (review := self.decidable_review()) and number <= len(review.request.choices):
            request = review.request
            self._decide(review, Answer(request=request.id, text=request.choices[number - 1]))

    async def on_click(self, event: events.Click) -> None:
        """Pick the choice that was double-clicked."""
        document = self.pane.document
        line = document.line_at(event) if event.widget is document and event.chain == 2 else None
        if line and line.label.isdigit():
            await self.run_action(f"choose({int(line.label)})")

    def decidable_review(self) -> ReviewState | None:
        """Return the request on display, if a key may decide it now.

        If the request has just replaced another, this warns the operator and returns None.
        """
        review = self.pane.review
        if review and review.just_replaced:
            review.acknowledge()
            advice = "The one that you were reading has gone. Check this one, then press again."
            self.notify(advice, title="This is another request", severity="warning")
            return None
        return review if review and review.takes_keys else None

    async def _review_for_typing(self) -> ReviewState | None:
        """Return the request on display, if a prompt may open for it now.

        If not, a dialog takes the words that follow, whose letters would otherwise act as keys.
        """
        if review := self.decidable_review():
            return review
        await self.app.push_screen(NotOpenedScreen())
        return None

    def _decide(
        self, review: ReviewState, order: Approve | Deny | Answer, notice: str = ""
    ) -> None:
        """Send a decision, and show `notice` once it is in force.

        If the hub refuses it, the request counts as not decided from here.
        """

        async def send() -> None:
            if await self.hub.ask(order) is None:
                review.decided = False
            elif notice:
                app.notify(f"{notice} {format_keys(app, 'Revoke it under {app.grants}.')}")

        app = self.app  # a full view has closed by the time the hub replies
        review.decided = True
        self.app.run_worker(send())
        self.after_decision()
