"""Adds notices and the notification command to the hub."""

import anyio
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from pilothouse.features.notify.failure_store import FailureStore
from pilothouse.features.notify.notice_links import NoticeLinks
from pilothouse.features.notify.notice_sender import NoticeSender, problem_line
from pilothouse.features.notify.request_command import RequestCommand
from pilothouse.features.phone.service import Phones
from pilothouse.pipeline.caller import Dispatch
from pilothouse.pipeline.console_context import ConsoleContext
from pilothouse.pipeline.core import Core, Feature, OrderHandlers
from pilothouse.protocol.events import Event, NotifierList
from pilothouse.protocol.orders import SendTestNotice

PROBLEMS_PATH = "/notices/problems"
_CHECK_SECONDS = 8  # less than a client waits


class NotifyFeature(Feature):
    """Serves the `[notifications]` URLs and command for as long as the hub runs."""

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._phones = core.service(Phones)
        self._links = NoticeLinks(self._phones)
        self._notifiers: dict[str, NoticeSender] = {}  # by their entries in `urls`

    async def run(self, dispatch: Dispatch) -> None:
        core = self.core
        async with anyio.create_task_group() as group:
            group.start_soon(RequestCommand(core, self._links).run)
            while not core.stopping:
                for source in self._notifiers.keys() - self._urls:
                    self._notifiers.pop(source).stop()
                for source in set(self._urls) - self._notifiers.keys():
                    self._notifiers[source] = NoticeSender(core, source, self._links)
                    group.start_soon(self._notifiers[source].run)
                FailureStore(core.vault).keep_only(self._urls)
                core.changes.notify()
                await core.changes.wait_until(
                    lambda: core.stopping or self._notifiers.keys() != set(self._urls)
                )
            group.cancel_scope.cancel()

    def reaches_operator(self) -> bool:
        has_notifier = self._has_command or any(each.usable for each in self._listed)
        return has_notifier and self._phones.any_paired

    def state(self) -> list[Event]:
        notifiers = [each.info for each in self._listed]
        return [NotifierList(notifiers=notifiers, has_command=self._has_command)]

    def problems(self) -> list[str]:
        problems = [problem_line(each.info) for each in self._listed if each.info.problem]
        if self._links.problem and (self._urls or self._has_command):
            problems.append(self._links.problem)
        return problems

    def order_handlers(self) -> OrderHandlers:
        return {SendTestNotice: self._send_test}

    def routes(self) -> list[BaseRoute]:
        return [Route(PROBLEMS_PATH, self._report_problems)]

    @property
    def _urls(self) -> list[str]:
        return self.core.config.settings.notifications.urls

    @property
    def _has_command(self) -> bool:
        return bool(self.core.config.settings.notifications.command)

    @property
    def _listed(self) -> list[NoticeSender]:
        """The notifiers in the config's order."""
        return [self._notifiers[url] for url in dict.fromkeys(self._urls) if url in self._notifiers]

    async def _wait_for_config(self) -> None:
        """Returns once there is a notifier for each URL of the file as it is now."""
        self.core.config.refresh()
        await self.core.changes.wait_until(
            lambda: self.core.stopping or self._notifiers.keys() == set(self._urls)
        )

    async def _send_test(self, console: ConsoleContext, order: SendTestNotice) -> None:
        await self._wait_for_config()
        if not self._listed:
            raise ValueError(
                "No service is set up. Add `urls` under [notifications] in the config."
            )
        for notifier in self._listed:
            notifier.send_test()

    async def _report_problems(self, _: Request) -> Response:
        """Answers `doctor`, once the URLs that were just added have been checked."""
        await self._wait_for_config()
        await self.core.changes.wait_until(
            lambda: self.core.stopping or all(each.checked for each in self._listed), _CHECK_SECONDS
        )
        return JSONResponse({"problems": self.problems()})
