"""Weeks of a hub's life, with a clock that is sometimes wrong."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pilothouse.storage.clock import Clock

HOUR, DAY = 3600, 86400


class Machine:
    def __init__(self, folder, patch):
        self.folder, self.now, self.error = folder, 2e9, 0
        self.stamps = []  # of records: when each was really written, and what it says
        patch.setattr("pilothouse.storage.clock.time", self)
        patch.setattr("os.fsync", lambda _: None)

    def time(self):
        return self.now + self.error

    def run(self, hours, *, after_days=0, wrong_by_days=0):
        self.now, self.error = self.now + after_days * DAY, wrong_by_days * DAY
        self.clock = Clock(self.folder)
        for _ in range(hours * 2):
            self.clock.tick()
            self.stamps.append((self.now, self.time()))
            self.now += HOUR / 2

    def deleted_ages(self, days):
        cutoff = self.clock.cutoff(days * DAY)
        return [(self.now - true) / DAY for true, stamp in self.stamps if stamp < cutoff]


def test_old_records_still_go(tmp_path, monkeypatch):
    machine = Machine(tmp_path, monkeypatch)
    for _ in range(34):
        machine.run(8, after_days=2 / 3)
    assert 30 <= min(machine.deleted_ages(30)) < 32
    written = len(machine.stamps)
    machine.run(13, after_days=40)
    assert len(machine.deleted_ages(30)) == written


ERRORS = st.sampled_from([-20_000, -40, -2, 2, 40, 4000])
PERIODS = st.tuples(st.integers(0, 20), st.integers(1, 30), ERRORS, st.integers(1, 8))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(PERIODS, min_size=1, max_size=3))
def test_no_period_of_a_wrong_clock_deletes_a_record_early(tmp_path_factory, periods):
    with pytest.MonkeyPatch.context() as patch:
        machine = Machine(tmp_path_factory.mktemp("state"), patch)
        for days_off, right_hours, error, wrong_hours in [*periods, (0, 30, 0, 1)]:
            for hours, off, wrong in ((right_hours, days_off, 0), (wrong_hours, 0, error)):
                machine.run(hours, after_days=off, wrong_by_days=wrong)
                for days in (1, 30):
                    assert all(age >= days for age in machine.deleted_ages(days))
