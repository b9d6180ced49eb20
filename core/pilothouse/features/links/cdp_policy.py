"""Refuses the commands that a CDP client may not send.

Which documents may load is decided by the browser's `NavigationGuard`.
"""

import os
from pathlib import Path
from typing import Any

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure, policy_blocked
from pilothouse.base.home import Home
from pilothouse.base.origins import complete_url, scheme_of
from pilothouse.browser.owner import PageRequest
from pilothouse.sessions.permissions import OWN_FILES, PermissionChecker
from pilothouse.sessions.session import Authorization, Session

# Answered as done, but not sent: a client's own folder would take downloads from the hub for good.
IGNORED = ("Browser.setDownloadBehavior", "Page.setDownloadBehavior")
_REFUSED = {
    "it would go on recording while a person has the helm": (
        "Tracing",
        "Page.startScreenRecording",
    ),
    "it would open a way to the browser that the hub does not see": (
        "Target.sendMessageToTarget",
        "Target.exposeDevToolsProtocol",
        "Target.openDevTools",
        "Target.setRemoteLocations",
        "Browser.executeBrowserCommand",
        "Tethering",
    ),
    "it reads files or URLs past the operator's rules": (
        "Extensions",
        "PWA",
        "Network.loadNetworkResource",
    ),
    "it would end the session": ("Browser.crash",),
}
_PAGE_SCHEMES = ("http", "https", "file", "data", "blob", "javascript")
_BLANK_PAGES = ("about:blank", "about:srcdoc")


class CdpCommandPolicy:
    """Checks the commands of one session's CDP client."""

    def __init__(self, session: Session, permissions: PermissionChecker, home: Home) -> None:
        self._session = session
        self._permissions = permissions
        self._home = home

    def check(self, method: str, params: dict[str, Any]) -> None:
        """Raises a `Failure` if the client may not send this command."""
        for why, names in _REFUSED.items():
            if method in names or method.partition(".")[0] in names:
                raise policy_blocked(f"{method} is not offered: {why}.")
        try:
            self._check_values(method, params)
        except (AttributeError, TypeError, ValueError):
            raise policy_blocked(f"The parameters of {method} are not valid.") from None

    def _check_values(self, method: str, params: dict[str, Any]) -> None:
        match method:
            case "Page.navigate" | "Target.createTarget" if params.get("url"):
                url = complete_url(params["url"])
                if not (scheme_of(url) in _PAGE_SCHEMES or url.startswith(_BLANK_PAGES)):
                    raise policy_blocked(f"{scheme_of(url)}: URLs are not offered.")
            case "Fetch.continueRequest" if params.get("url"):
                # The navigation guard may have checked the request before this rewrites its URL.
                page_request = PageRequest(complete_url(params["url"]), "GET", None)
                if isinstance(refusal := self._session.check_request(page_request), Failure):
                    raise refusal
            case "Target.createBrowserContext" if params.get("proxyServer"):
                raise policy_blocked("A proxy is chosen when the session starts, with --proxy.")
            case "DOM.setFileInputFiles" | "Page.handleFileChooser":
                self._check_files(params.get("files", []))
            case "Input.dispatchDragEvent":
                self._check_files(params.get("data", {}).get("files", []))

    def _check_files(self, names: list[str]) -> None:
        session, home = self._session, self._home
        own = [os.path.realpath(each) for each in (home.state_folder, home.config_file)]
        for path in map(os.path.realpath, names):
            if any(Path(each).is_relative_to(path) for each in own):  # a folder is uploaded whole
                raise policy_blocked(OWN_FILES)
            permission = Permission(Effect.FILES, subject=path)
            if self._permissions.needing_approval(
                {permission}, session, Authorization(session.agent)
            ):
                raise policy_blocked(
                    f"The operator must be asked about {permission}. Use `upload` for that."
                )
