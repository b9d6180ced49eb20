"""Adds intents and contracts to the hub."""

from typing import Any

from pilothouse.base.text import encodable
from pilothouse.features.healing import verbs
from pilothouse.features.healing.service import Intents
from pilothouse.pipeline.caller import Dispatch
from pilothouse.pipeline.console_context import ConsoleContext
from pilothouse.pipeline.core import Core, Feature, OrderHandlers
from pilothouse.pipeline.periodic import PRUNE_SECONDS, repeat
from pilothouse.protocol import orders
from pilothouse.protocol.state import Healing, ResolutionStep


class HealingFeature(Feature):
    verbs = (verbs,)

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._intents = core.add_service(Intents(core.home, core.clock))

    def order_handlers(self) -> OrderHandlers:
        return {orders.ReviewHealing: self._review}

    def problems(self) -> list[str]:
        self._intents.cache.database.check_file()
        return list(self._intents.cache.database.problems)

    async def run(self, dispatch: Dispatch) -> None:
        await repeat(PRUNE_SECONDS, self._intents.cache.prune)

    async def close(self) -> None:
        self._intents.cache.database.close()

    async def _review(self, console: ConsoleContext, order: orders.ReviewHealing) -> dict[str, Any]:
        intents, session = self._intents, self.core.sessions.all.get(order.session or "")
        intents.contracts.refresh()
        steps = intents.trace_of(session).steps() if session else []
        healing = Healing(
            metrics=intents.cache.metrics(),
            contract_problems=list(map(encodable, intents.contracts.problems)),
            steps=[ResolutionStep(**step) for step in steps],
        )
        return {"healing": healing}
