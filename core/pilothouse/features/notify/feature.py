"""Adds the notification command to the hub."""

from pilothouse.features.notify.request_command import RequestCommand
from pilothouse.pipeline.caller import Dispatch
from pilothouse.pipeline.core import Feature


class NotifyFeature(Feature):
    """Runs the `[notifications]` command for as long as the hub runs."""

    async def run(self, dispatch: Dispatch) -> None:
        await RequestCommand(self.core).run()
