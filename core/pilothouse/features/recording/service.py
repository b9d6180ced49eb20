"""Manages all of the hub's recordings, from their start to their files."""

import os
import secrets
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

import anyio

from pilothouse.base.concurrency import spawn
from pilothouse.base.failures import (
    Category,
    Failure,
    NextAction,
    invalid,
    policy_blocked,
    upstream_error,
)
from pilothouse.features.recording import finalize
from pilothouse.features.recording.model import Ending, Recording, fingerprint_of, format_of
from pilothouse.features.recording.moments import forget_lost_rows
from pilothouse.features.recording.privacy_check import MayShow, origin_check
from pilothouse.features.recording.receipt import format_status, stop_action
from pilothouse.features.recording.recorder import Recorder
from pilothouse.features.recording.row_marker import RowMarker
from pilothouse.features.recording.spool_writer import SpoolWriter
from pilothouse.features.recording.store import RecordingStore
from pilothouse.pipeline.core import Core
from pilothouse.sessions.permissions import PermissionChecker
from pilothouse.sessions.session import Authorization, Session
from pilothouse.storage.same_file import identities

REMEMBERED = 200
LIST_RECORDINGS = NextAction("list-recordings", "See your recordings.", ("record", "list"))
_ENCODERS = 2
_FIRST_PICTURE_SECONDS = 5
_CLOSING_SECONDS = 20
_PROGRESS_SECONDS = 0.5


class Recordings:
    """Starts, stops and encodes recordings, and resumes the encoding that an earlier hub left.

    Where a method takes an `agent`, None stands for the operator.
    """

    def __init__(self, store: RecordingStore, core: Core) -> None:
        self.all = {recording.id: recording for recording in store.load()}  # oldest first
        self._store = store
        self._core = core
        self._changes = core.changes
        self._recorders: dict[str, Recorder] = {}
        self._in_progress: set[str] = set()  # ids of those being captured or encoded
        self._by_session = WeakKeyDictionary[Session, list[Recording]]()
        self.unreported: set[str] = set()  # ids of those whose agents have not been told the end
        self.start_checks: list[Callable[[Session], None]] = []  # each raises to refuse a session
        self._encoders = anyio.Semaphore(_ENCODERS)
        self._notified_at = 0.0
        self._stopping = False
        for recording in self.all.values():
            if forget_lost_rows(recording, core.journal):
                store.save(recording)
            if recording.spooled:
                recording.ended_by = recording.ended_by or "hub-died"
                self.unreported.add(recording.id)
                self._start_work(recording)
            else:
                store.spool(recording).unlink(missing_ok=True)

    @property
    def problems(self) -> list[str]:
        return self._store.problems

    async def start(
        self,
        session: Session,
        path: Path | None,
        fps: int = 30,
        *,
        agent: str | None,
        skip_idle: bool = False,
        plain: bool = False,
    ) -> Recording:
        """Starts recording a session, and waits briefly for its first picture.

        Without a path, the file is kept in Pilothouse's own state folder.
        """
        id = f"rec-{secrets.token_hex(4)}"
        path = path or self._store.folder / f"{id}.mp4"
        session.require_tab()
        self.check_recordable(session)
        self.refuse_second(session, agent)
        if failure := self.reservation(path):
            raise failure
        try:
            recording = Recording(
                id=id,
                session=session.name,
                agent=agent,
                path=str(path),
                target=os.path.realpath(path),
                format=format_of(path),
                fps=fps,
                skip_idle=skip_idle,
                plain=plain,
                started_at=time.time(),
                replaces=fingerprint_of(Path(os.path.realpath(path))),
            )
            finalize.prepare_target(recording)
            self._store.add(recording)
        except ValueError as problem:
            raise invalid(f"Nothing is being recorded: {problem}.") from None
        except OSError as error:
            raise upstream_error(f"{path} cannot be recorded: {error.strerror or error}.") from None
        limit = int(self._core.config.settings.recording.spool_megabytes * 1024 * 1024)
        writer = SpoolWriter(recording, self._store.spool(recording), limit)
        may_show = _origin_check(self._core.permissions, session, agent)
        rows = RowMarker(recording, writer, may_show, self._core.journal, self._core.requests)
        self._recorders[id] = recorder = Recorder(
            recording, session, writer, rows, may_show, self._changes
        )
        self.all[id] = recording
        self._by_session.setdefault(session, []).append(recording)
        self.unreported.add(id)
        session.closers.append(partial(self._close_with_session, recording))
        self._start_work(recording)
        self._forget_oldest()
        with anyio.move_on_after(0 if recording.paused_by else _FIRST_PICTURE_SECONDS):
            await recorder.started.wait()
        return recording

    def stop(self, recording: Recording, ending: Ending = "stop") -> None:
        """Ends the capture, or retries a failed encoding. The file is written in the background."""
        if recorder := self._recorders.get(recording.id):
            recorder.end(ending)
        elif recording.state == "failed" and recording.spooled:
            self._start_work(recording)

    async def stop_capture(self, recording: Recording) -> None:
        """Stops a recording, and returns once its last picture is taken and the page may change."""
        self.stop(recording)
        await self._changes.wait_until(lambda: recording.id not in self._recorders)

    async def wait(self, recording: Recording, seconds: float) -> None:
        """Waits up to `seconds` for a recording to finish or fail."""
        await self._changes.wait_until(lambda: not recording.under_way, seconds)

    def pause(self, recording: Recording, agent: str | None) -> None:
        self._require_recorder(recording).pause("agent" if agent else "operator")

    def resume(self, recording: Recording, agent: str | None) -> None:
        """Lifts a recording's pause. An agent cannot lift the operator's."""
        if agent and "operator" in recording.paused_by:
            raise policy_blocked("The operator paused this recording, and only they can resume it.")
        self._require_recorder(recording).resume("agent", "operator")

    def delete(self, recording: Recording) -> bool:
        """Forgets an ended recording, and says whether its file was removed.

        Any other file that has taken the video's place is left alone.
        """
        if recording.under_way:
            raise invalid(f"{recording.id} is not finished. Stop it first.", stop_action(recording))
        if own := recording.file_status == "saved":
            os.unlink(recording.target)
        self._forget(recording)
        return own

    def made_by(self, agent: str) -> list[Recording]:
        return [recording for recording in self.all.values() if recording.agent == agent]

    def find(self, agent: str, id: str) -> Recording:
        """Returns one of the agent's own recordings, or raises."""
        if (recording := self.all.get(id)) and recording.agent == agent:
            return recording
        raise invalid(f"You have no recording {id[:80]}.", LIST_RECORDINGS)

    def finished_file(self, agent: str, id: str) -> Path:
        """Returns the file of one of the agent's recordings, or raises why there is none."""
        recording = self.find(agent, id)
        if not recording.ended_by:
            raise invalid(f"{id} is still being recorded.", stop_action(recording))
        if recording.file_status != "saved":
            raise Failure(Category.ARTIFACT_MISSING, format_status(recording))
        return Path(recording.target)

    def running(self, session: Session) -> list[Recording]:
        """Returns the session's recordings that are still being captured."""
        return [each for each in self._by_session.get(session, []) if not each.ended_by]

    def is_recorded(self, session: Session) -> bool:
        return bool(self.running(session))

    def was_recorded(self, session: Session) -> bool:
        return session in self._by_session

    def recorded_bytes(self, session: Session) -> int:
        """Sums the session's finished files, and its spools that are not files yet."""
        return sum(recording.size for recording in self._by_session.get(session, []))

    def reservation(self, path: Path) -> Failure | None:
        """Returns a refusal if a recording is yet to be written to this file, under any name."""
        unwritten = (each for each in self.all.values() if each.spooled)
        if not any(identities(path) & identities(Path(each.target)) for each in unwritten):
            return None
        message = f"{path} is the same file as an unfinished recording. Name another."
        return invalid(message, LIST_RECORDINGS)

    def check_recordable(self, session: Session) -> None:
        """Raises if another feature forbids recording this session."""
        for check in self.start_checks:
            check(session)

    def refuse_second(self, session: Session, agent: str | None) -> None:
        """Raises if this agent is recording the session already."""
        for recording in self.running(session):
            if recording.agent == agent:
                message = f"This session is already being recorded to {recording.path}."
                raise invalid(message, stop_action(recording))

    def end_all(self) -> None:
        """Ends every capture, because the hub is stopping."""
        self._stopping = True
        for recorder in self._recorders.values():
            recorder.end("hub-stopped")

    async def close(self, on_progress: Callable[[], None]) -> None:
        """Waits until every recording has been encoded, or has failed."""
        while self._in_progress:
            on_progress()
            await self._changes.wait_past(self._changes.revision)

    def _require_recorder(self, recording: Recording) -> Recorder:
        if recording.ended_by:
            raise invalid(f"{recording.id} has been stopped.")
        return self._recorders[recording.id]

    def _start_work(self, recording: Recording) -> None:
        if recording.ended_by:
            recording.state, recording.error, recording.progress = "encoding", None, 0
        self._in_progress.add(recording.id)
        spawn(self._capture_and_encode(recording))
        self._changes.notify()

    async def _capture_and_encode(self, recording: Recording) -> None:
        """Captures a recording until it ends, unless it has ended, and then encodes it."""
        try:
            if recorder := self._recorders.get(recording.id):
                await recorder.run()
                del self._recorders[recording.id]
                self._store.save(recording)
                self._changes.notify()
            async with self._encoders:
                await finalize.finish(recording, self._store.spool(recording), self._on_progress)
            if recording.state == "finished":
                if not recorder:  # its spool may be older than the journal
                    forget_lost_rows(recording, self._core.journal)
                self._core.outputs.note(Path(recording.target))
        finally:
            if recording.under_way:
                recording.state, recording.error = "failed", "Pilothouse failed"
                recording.ended_by = recording.ended_by or "write-failed"
            self._recorders.pop(recording.id, None)
            self._in_progress.remove(recording.id)
            self._store.save(recording)
            self._changes.notify()

    def _on_progress(self) -> None:
        """Signals an encoder's progress to consoles, at a limited rate."""
        if time.monotonic() - self._notified_at > _PROGRESS_SECONDS:
            self._notified_at = time.monotonic()
            self._changes.notify()

    async def _close_with_session(self, recording: Recording) -> None:
        if recorder := self._recorders.get(recording.id):
            for each in self.running(recorder.session):  # all now, so that none waits for a file
                self._recorders[each.id].end("session-closed")
        await self.wait(recording, 0 if self._stopping else _CLOSING_SECONDS)

    def _forget_oldest(self) -> None:
        """Forgets the oldest ended recordings beyond `REMEMBERED`.

        Those in the state folder are kept, because their files could never be reached again.
        """
        settled = [
            each
            for each in self.all.values()
            if not each.spooled and Path(each.path).parent != self._store.folder
        ]
        for recording in settled[:-REMEMBERED]:
            self._forget(recording)

    def _forget(self, recording: Recording) -> None:
        del self.all[recording.id]
        self.unreported.discard(recording.id)
        self._store.remove(recording)
        self._changes.notify()


def _origin_check(permissions: PermissionChecker, session: Session, agent: str | None) -> MayShow:
    """Returns the test of which origins a recording may show.

    They are the origins that its agent may observe without asking.
    """
    if agent is None:
        return lambda origin, embedded: True  # the policy is about agents
    # What was approved for the call that starts a recording holds for that recording.
    held = session.authorization if session.authorization.agent == agent else Authorization(agent)
    authorization = Authorization(agent, set(held.approved), held.blanket)
    return origin_check(permissions, session, authorization)
