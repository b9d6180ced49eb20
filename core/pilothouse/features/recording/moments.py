"""Says where the journal's rows are in videos. It needs no hub."""

import math
from collections.abc import Iterable

from pilothouse.features.recording.model import Recording
from pilothouse.protocol.timeline import Moment
from pilothouse.storage.journal import Journal


def moments_by_entry(recordings: Iterable[Recording]) -> dict[int, Moment]:
    """Returns the moment of each row that is in a video, by the row's id.

    A video that has been removed or replaced has none. Of several that have a row, a finished one
    is taken, and then the last that is given.
    """
    return {
        entry: Moment(recording=recording.id, path=recording.path, seconds=seconds)
        for recording in _playable(recordings)
        for entry, seconds in recording.moments.items()
    }


def moment_of(recordings: Iterable[Recording], entry: int) -> Moment | None:
    """Returns what `moments_by_entry` has for one row, without working out the others."""
    for recording in reversed(_playable(each for each in recordings if entry in each.moments)):
        return Moment(recording=recording.id, path=recording.path, seconds=recording.moments[entry])
    return None


def _playable(recordings: Iterable[Recording]) -> list[Recording]:
    playable = (each for each in recordings if each.spooled or each.file_status == "saved")
    return sorted(playable, key=lambda each: each.state == "finished")


def forget_lost_rows(recording: Recording, journal: Journal) -> bool:
    """Drops the moments of rows that the journal has lost, and says whether there were any.

    A journal that was deleted, or restored from a backup, gives their ids to new rows. Those are
    always the highest, so the search ends at the first row that is still there.
    """
    count = len(recording.moments)
    ended_at = recording.video.ended_at if recording.video else math.inf
    for entry in sorted(recording.moments, reverse=True):
        if (row := journal.get(entry)) and row.session == recording.session and row.at <= ended_at:
            break
        del recording.moments[entry]
    return len(recording.moments) < count
