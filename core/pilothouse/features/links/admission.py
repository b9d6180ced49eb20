"""Decides whether a live link's viewer may act as the person, asking the operator if need be."""

from pilothouse.base.effects import Effect, Permission
from pilothouse.features.links.registry import CONSOLE, Link
from pilothouse.pipeline.console_context import operator_name
from pilothouse.pipeline.core import Core
from pilothouse.sessions.helm import LINK_HOLDER, HelmRefused
from pilothouse.sessions.policy import decide
from pilothouse.sessions.requests import OperatorRequest, RequestDraft

_HELM_PERMISSION = Permission(Effect.HELM)


class LinkAdmission:
    """Decides whether one viewer may take the helm or decline a hand-off.

    An agent can open the link that it was given, so having that link does not show that the viewer
    is a person.
    """

    def __init__(self, core: Core, link: Link, holder: str) -> None:
        self.code = holder.removeprefix(LINK_HOLDER)[:8]  # the viewer and the operator both see it
        self._core = core
        self._link = link
        self._holder = holder
        self._request: OperatorRequest | None = None

    @property
    def pending(self) -> bool:
        """Says whether the operator is being asked about this viewer."""
        return bool(self._request and self._request.pending)

    @property
    def name(self) -> str:
        """Describes the viewer for the journal."""
        if self._link.owner == CONSOLE:
            return f"live link (viewer {self.code}, with the console's link)"
        if self._link.owner:
            return operator_name(self._link.owner)
        how = "admitted" if self._holder in self._link.admitted else "allowed by the policy"
        return f"live link (viewer {self.code}, with the agent's link, {how})"

    async def require(self) -> None:
        """Returns once the viewer may take the helm, or raises `HelmRefused`.

        The operator's admission lasts as long as the link.
        """
        core, link = self._core, self._link
        if link.owner:
            return
        core.config.refresh()
        policy, session = core.config.settings.policy, link.session
        verdict = decide(policy, _HELM_PERMISSION, session.agent, session.name)
        if verdict.decision == "deny":
            raise HelmRefused("The operator's policy lets nobody take the helm through this link.")
        if verdict.decision == "allow" or self._holder in link.admitted:
            return
        if not self.pending:
            self._request = core.requests.open(
                self._draft_request(), session.agent, session.name, session.redactor
            )
        request = self._request
        assert request
        await core.changes.wait_until(lambda: not request.pending)
        if not request.granted:
            raise HelmRefused("The operator has not admitted you.")
        link.admitted.add(self._holder)

    def withdraw(self) -> None:
        """Withdraws the request to the operator, because the viewer has left."""
        if self._request:
            self._core.requests.settle(self._request, "withdrawn", "The viewer left.")

    def _draft_request(self) -> RequestDraft:
        tab = self._link.session.tab
        return RequestDraft(
            "approval",
            "Admit a viewer of the live link to the helm",
            f"Viewer {self.code} has a link that the agent was given, and may be that agent.\n"
            "Admit them only if a person whom you expect sees this code on their page.\n"
            "At the helm they act with no further prompts, see what was typed on the page, "
            "and can end a hand-off.",
            needs=frozenset({_HELM_PERMISSION}),
            page_title=tab.title if tab else "",
            page_url=tab.page.url if tab else "",
        )
