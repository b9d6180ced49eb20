"""Says where the journal's rows are in videos. It needs no hub."""

from collections.abc import Iterable

from pilothouse.features.recording.model import Recording
from pilothouse.protocol.timeline import Moment


def moments_by_entry(recordings: Iterable[Recording]) -> dict[int, Moment]:
    """Returns the moment of each row that is in a video, by the row's id.

    A video that has been removed or replaced has none. Of several that have a row, a finished one
    is taken, and then the last that is given.
    """
    playable = (each for each in recordings if each.spooled or each.file_status == "saved")
    return {
        entry: Moment(recording=recording.id, path=recording.path, seconds=seconds)
        for recording in sorted(playable, key=lambda each: each.state == "finished")
        for entry, seconds in recording.moments.items()
    }
