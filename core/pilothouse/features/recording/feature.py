"""Adds recordings to the hub."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route

from pilothouse.base.failures import Failure
from pilothouse.features.recording import console, verbs
from pilothouse.features.recording.replies import report_recordings
from pilothouse.features.recording.service import Recordings
from pilothouse.features.recording.store import RecordingStore
from pilothouse.pipeline.caller import agent_name
from pilothouse.pipeline.core import Core, Feature, OrderHandlers
from pilothouse.pipeline.plan import Plan
from pilothouse.pipeline.reply import refusal_reply
from pilothouse.pipeline.result import RedactedResult
from pilothouse.protocol import orders
from pilothouse.protocol.events import Event, RecordingList
from pilothouse.sessions.session import Notice


class RecordingFeature(Feature):
    """Reports recordings to agents and consoles, and finishes them when the hub stops."""

    verbs = (verbs,)

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        store = RecordingStore(core.home.state_folder)
        self._recordings = core.add_service(Recordings(store, core))

    def reservation(self, path: Path) -> Failure | None:
        return self._recordings.reservation(path)

    def finish_reply(
        self, plan: Plan, agent: str, result: RedactedResult, *, takes_notices: bool
    ) -> list[Notice]:
        return report_recordings(self._recordings, plan, agent, result, takes_notices)

    def state(self) -> list[Event]:
        recordings = list(self._recordings.all.values())
        return [RecordingList(recordings=console.list_recordings(recordings))]

    def order_handlers(self) -> OrderHandlers:
        return {
            orders.StartRecording: console.start,
            orders.ControlRecording: console.control,
            orders.CheckVideo: console.check_video,
            orders.FindMoment: console.find_moment,
        }

    def routes(self) -> list[BaseRoute]:
        return [Route("/recording", self._download)]

    def problems(self) -> list[str]:
        return self._recordings.problems

    def stop(self) -> None:
        self._recordings.end_all()

    async def close(self) -> None:
        await self._recordings.close(self.core.report_closing)

    async def _download(self, request: Request) -> Response:
        """Serves the file of one of the agent's finished recordings."""
        agent, id = (request.query_params.get(key, "") for key in ("agent", "id"))
        try:
            return FileResponse(self._recordings.finished_file(agent_name(agent), id))
        except Failure as failure:
            return JSONResponse(refusal_reply(None, failure), 404)
