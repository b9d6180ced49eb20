"""Lets a console export the timeline."""

from pathlib import Path

import anyio.to_thread

from pilothouse.features.export.writer import write_export
from pilothouse.pipeline.console_context import ConsoleContext
from pilothouse.pipeline.core import Feature, OrderHandlers
from pilothouse.protocol.orders import Export


class ExportFeature(Feature):
    def order_handlers(self) -> OrderHandlers:
        return {Export: self._export}

    async def _export(self, console: ConsoleContext, order: Export) -> dict[str, int]:
        if not (path := Path(order.path)).is_absolute():
            raise ValueError("The file's path must be absolute.")
        # The thread is awaited even past the order's deadline, so the reply tells what happened.
        written = await anyio.to_thread.run_sync(
            write_export, self.core.home, path, order.session, order.since
        )
        of = f" of {order.session}" if order.session else ""
        console.record("", "", f"Exported the timeline{of} to {path}")
        return {"count": written.rows}
