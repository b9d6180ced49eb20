"""Decides whether a live link's viewer may act as the person, asking the operator if need be."""

from pilothouse.base.effects import Effect, Permission
from pilothouse.features.links.registry import Link
from pilothouse.pipeline.core import Core
from pilothouse.sessions.helm import LINK_HOLDER, HelmRefused
from pilothouse.sessions.policy import decide
from pilothouse.sessions.requests import OperatorRequest, RequestDraft

_NEED = Permission(Effect.HELM)


class LinkAdmission:
    """One viewer's. An agent can open its own link, so that link alone proves nothing."""

    def __init__(self, core: Core, link: Link, holder: str) -> None:
        self.code = holder.removeprefix(LINK_HOLDER)[:8]  # the viewer and the operator both see it
        self._core = core
        self._link = link
        self._holder = holder
        self._ticket: OperatorRequest | None = None

    @property
    def pending(self) -> bool:
        return bool(self._ticket and self._ticket.pending)

    @property
    def name(self) -> str:
        """Who this is, for the journal."""
        if self._link.from_console:
            return f"live link (viewer {self.code}, with the console's link)"
        how = "admitted" if self._holder in self._link.admitted else "allowed by the policy"
        return f"live link (viewer {self.code}, with the agent's link, {how})"

    async def require(self) -> None:
        """Returns once the viewer may take the helm, which lasts as long as the link."""
        core, link = self._core, self._link
        if link.from_console:
            return
        core.config.refresh()
        policy, session = core.config.settings.policy, link.session
        ruling = decide(policy, _NEED, session.agent, session.name)
        if ruling.decision == "deny":
            raise HelmRefused("The operator's policy lets nobody take the helm through this link.")
        if ruling.decision == "allow" or self._holder in link.admitted:
            return
        if not self.pending:
            self._ticket = core.requests.open(
                self._petition(), session.agent, session.name, session.redactor
            )
        request = self._ticket
        assert request
        await core.changes.wait_until(lambda: not request.pending)
        if not request.granted:
            raise HelmRefused("The operator has not admitted you.")
        link.admitted.add(self._holder)

    def withdraw(self) -> None:
        if self._ticket:
            self._core.requests.settle(self._ticket, "withdrawn", "The viewer left.")

    def _petition(self) -> RequestDraft:
        tab = self._link.session.tab
        return RequestDraft(
            "approval",
            "Admit a viewer of the live link to the helm",
            f"Viewer {self.code} has a link that the agent was given, and may be that agent.\n"
            "Admit them only if a person whom you expect sees this code on their page.\n"
            "At the helm they act with no further prompts, see what was typed on the page, "
            "and can end a hand-off.",
            needs=frozenset({_NEED}),
            page_title=tab.title if tab else "",
            page_url=tab.page.url if tab else "",
        )
