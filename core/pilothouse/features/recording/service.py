"""All the hub's recordings, from their start to their files."""

import os
import secrets
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

import anyio

from pilothouse.base.concurrency import ChangeSignal, spawn
from pilothouse.base.failures import (
    Category,
    Failure,
    NextAction,
    invalid,
    policy_blocked,
    upstream_error,
)
from pilothouse.config.reloader import LiveConfig
from pilothouse.features.recording import finalize
from pilothouse.features.recording.model import Ending, Recording, fingerprint_of, format_of
from pilothouse.features.recording.permission import permission
from pilothouse.features.recording.receipt import account, stop_action
from pilothouse.features.recording.recorder import Recorder
from pilothouse.features.recording.spool_writer import SpoolWriter
from pilothouse.features.recording.store import RecordingStore
from pilothouse.sessions.permissions import PermissionChecker
from pilothouse.sessions.session import Session
from pilothouse.storage.outputs import Outputs
from pilothouse.storage.same_file import identities

REMEMBERED = 200
LIST_RECORDINGS = NextAction("list-recordings", "See your recordings.", ("record", "list"))
_ENCODERS = 2
_FIRST_PICTURE_SECONDS = 5
_CLOSING_SECONDS = 20
_FLASH_SECONDS = 0.5


class Recordings:
    """Where a method takes an `agent`, None stands for the operator."""

    def __init__(
        self,
        shelf: RecordingStore,
        config: LiveConfig,
        permissions: PermissionChecker,
        outputs: Outputs,
        changes: ChangeSignal,
    ) -> None:
        self.all = {recording.id: recording for recording in shelf.load()}  # oldest first
        self._shelf = shelf
        self._config = config
        self._permissions = permissions
        self._outputs = outputs
        self._changes = changes
        self._captures: dict[str, Recorder] = {}
        self._work: set[str] = set()
        self._made_in = WeakKeyDictionary[Session, list[Recording]]()
        self.unreported: set[str] = (
            set()
        )  # the ids of those whose end their agents have not heard of
        self.start_checks: list[Callable[[Session], None]] = []  # each raises to refuse a session
        self._encoders = anyio.Semaphore(_ENCODERS)
        self._flashed_at = 0.0
        self._stopping = False
        for recording in self.all.values():
            if recording.spooled:
                recording.ended_by = recording.ended_by or "hub-died"
                self.unreported.add(recording.id)
                self._set_to_work(recording)
            else:
                shelf.spool(recording).unlink(missing_ok=True)

    @property
    def problems(self) -> list[str]:
        return self._shelf.problems

    async def start(
        self, session: Session, path: Path | None, fps: int = 30, *, agent: str | None
    ) -> Recording:
        """Without a path, the file is kept in Pilothouse's own state folder."""
        id = f"rec-{secrets.token_hex(4)}"
        path = path or self._shelf.folder / f"{id}.mp4"
        session.require_tab()
        for check in self.start_checks:
            check(session)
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
                started_at=time.time(),
                replaces=fingerprint_of(Path(os.path.realpath(path))),
            )
            finalize.clear_the_way(recording)
            self._shelf.add(recording)
        except ValueError as problem:
            raise invalid(f"Nothing is being recorded: {problem}.") from None
        except OSError as error:
            raise upstream_error(f"{path} cannot be recorded: {error.strerror or error}.") from None
        limit = int(self._config.settings.recording.spool_megabytes * 1024 * 1024)
        reel = SpoolWriter(recording, self._shelf.spool(recording), limit)
        may_show = permission(self._permissions, session, agent)
        self._captures[id] = capture = Recorder(recording, session, reel, may_show, self._changes)
        self.all[id] = recording
        self._made_in.setdefault(session, []).append(recording)
        self.unreported.add(id)
        session.closers.append(partial(self._close_with_session, recording))
        self._set_to_work(recording)
        self._forget_oldest()
        with anyio.move_on_after(0 if recording.paused_by else _FIRST_PICTURE_SECONDS):
            await capture.rolling.wait()
        return recording

    def stop(self, recording: Recording, ending: Ending = "stop") -> None:
        """Ends the capture, or tries a failed encoding again. The file follows by itself."""
        if capture := self._captures.get(recording.id):
            capture.end(ending)
        elif recording.state == "failed" and recording.spooled:
            self._set_to_work(recording)

    async def cut(self, recording: Recording) -> None:
        """Stops it, and returns once its last picture is taken and the page is free to change."""
        self.stop(recording)
        await self._changes.wait_until(lambda: recording.id not in self._captures)

    async def wait(self, recording: Recording, seconds: float) -> None:
        await self._changes.wait_until(lambda: not recording.under_way, seconds)

    def pause(self, recording: Recording, agent: str | None) -> None:
        self._capture(recording).pause("agent" if agent else "operator")

    def resume(self, recording: Recording, agent: str | None) -> None:
        if agent and "operator" in recording.paused_by:
            raise policy_blocked("The operator paused this recording, and only they can resume it.")
        self._capture(recording).resume("agent", "operator")

    def delete(self, recording: Recording) -> bool:
        """Says whether a file was removed. Whatever has taken the video's place is left alone."""
        if recording.under_way:
            raise invalid(f"{recording.id} is not finished. Stop it first.", stop_action(recording))
        if own := recording.file_status == "saved":
            os.unlink(recording.target)
        self._forget(recording)
        return own

    def of(self, agent: str) -> list[Recording]:
        return [recording for recording in self.all.values() if recording.agent == agent]

    def find(self, agent: str, id: str) -> Recording:
        if (recording := self.all.get(id)) and recording.agent == agent:
            return recording
        raise invalid(f"You have no recording {id[:80]}.", LIST_RECORDINGS)

    def finished_file(self, agent: str, id: str) -> Path:
        recording = self.find(agent, id)
        if not recording.ended_by:
            raise invalid(f"{id} is still being recorded.", stop_action(recording))
        if recording.file_status != "saved":
            raise Failure(Category.ARTIFACT_MISSING, account(recording))
        return Path(recording.target)

    def running(self, session: Session) -> list[Recording]:
        return [each for each in self._made_in.get(session, []) if not each.ended_by]

    def is_recorded(self, session: Session) -> bool:
        return bool(self.running(session))

    def was_recorded(self, session: Session) -> bool:
        return session in self._made_in

    def recorded_bytes(self, session: Session) -> int:
        """Of the finished files, and of the spools that are not files yet."""
        return sum(recording.size for recording in self._made_in.get(session, []))

    def reservation(self, path: Path) -> Failure | None:
        """Refuses a file that a recording is yet to be written to, under any of its names."""
        unwritten = (each for each in self.all.values() if each.spooled)
        if not any(identities(path) & identities(Path(each.target)) for each in unwritten):
            return None
        message = f"{path} is the same file as an unfinished recording. Name another."
        return invalid(message, LIST_RECORDINGS)

    def refuse_second(self, session: Session, agent: str | None) -> None:
        for recording in self.running(session):
            if recording.agent == agent:
                message = f"This session is already being recorded to {recording.path}."
                raise invalid(message, stop_action(recording))

    def end_all(self) -> None:
        self._stopping = True
        for capture in self._captures.values():
            capture.end("hub-stopped")

    async def close(self, on_progress: Callable[[], None]) -> None:
        while self._work:
            on_progress()
            await self._changes.wait_past(self._changes.revision)

    def _capture(self, recording: Recording) -> Recorder:
        if recording.ended_by:
            raise invalid(f"{recording.id} has been stopped.")
        return self._captures[recording.id]

    def _set_to_work(self, recording: Recording) -> None:
        if recording.ended_by:
            recording.state, recording.error, recording.progress = "encoding", None, 0
        self._work.add(recording.id)
        spawn(self._see_through(recording))
        self._changes.notify()

    async def _see_through(self, recording: Recording) -> None:
        try:
            if capture := self._captures.get(recording.id):
                await capture.run()
                del self._captures[recording.id]
                self._shelf.save(recording)
                self._changes.notify()
            async with self._encoders:
                await finalize.finish(recording, self._shelf.spool(recording), self._progressed)
            if recording.state == "finished":
                self._outputs.note(Path(recording.target))
        finally:
            if recording.under_way:
                recording.state, recording.error = "failed", "Pilothouse failed"
                recording.ended_by = recording.ended_by or "write-failed"
            self._captures.pop(recording.id, None)
            self._work.remove(recording.id)
            self._shelf.save(recording)
            self._changes.notify()

    def _progressed(self) -> None:
        if time.monotonic() - self._flashed_at > _FLASH_SECONDS:
            self._flashed_at = time.monotonic()
            self._changes.notify()

    async def _close_with_session(self, recording: Recording) -> None:
        if capture := self._captures.get(recording.id):
            for each in self.running(capture.session):  # together, not each after the last's file
                self._captures[each.id].end("session-closed")
        await self.wait(recording, 0 if self._stopping else _CLOSING_SECONDS)

    def _forget_oldest(self) -> None:
        """Not those kept in the state folder, whose files could then never be reached."""
        settled = [
            each
            for each in self.all.values()
            if not each.spooled and Path(each.path).parent != self._shelf.folder
        ]
        for recording in settled[:-REMEMBERED]:
            self._forget(recording)

    def _forget(self, recording: Recording) -> None:
        del self.all[recording.id]
        self.unreported.discard(recording.id)
        self._shelf.remove(recording)
        self._changes.notify()
