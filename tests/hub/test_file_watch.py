"""The one file watcher, which serves both the config and the watched sessions."""

import errno
import shutil
import threading
from contextlib import closing

import anyio
import pytest
from watchdog.observers import Observer

from pilothouse.config.file_watch import FileWatcher, on_save


class Changes(threading.Event):
    def expect(self):
        assert self.wait(10)
        self.clear()
        while self.wait(0.1):  # the rest of a burst
            self.clear()


def test_a_folder_is_followed_as_it_comes_goes_and_returns(tmp_path):
    folder, changes = tmp_path.resolve() / "a" / "b", Changes()
    with closing(FileWatcher(changes.set)) as watcher:
        steps = [lambda: folder.mkdir(parents=True), (folder / "file").touch]
        for step in [*steps, lambda: (shutil.rmtree(folder), folder.mkdir()), steps[1]]:
            assert watcher.watch([folder])
            step()
            changes.expect()


def test_only_trees_are_watched_in_depth_and_neighbours_not_at_all(tmp_path):
    root, changes = tmp_path.resolve(), Changes()
    for name in ("flat/deep", "tree/deep"):
        (root / name).mkdir(parents=True)
    with closing(FileWatcher(changes.set)) as watcher:
        assert watcher.watch([root / "flat"], trees=[root / "tree"], files=[root / "wanted"])
        (root / "flat/deep/file").touch()
        (root / "neighbour").touch()
        assert not changes.wait(0.3)
        for name in ("tree/deep/file", "wanted"):
            (root / name).touch()
            changes.expect()


async def test_a_save_is_seen_behind_a_link_and_not_after_the_block(tmp_path):
    (tmp_path / "dotfiles").mkdir()
    real, link, saves = tmp_path / "dotfiles/real.toml", tmp_path / "config.toml", []
    link.symlink_to(real)
    with on_save(lambda: [str(link)], lambda: saves.append(link.read_text())):
        real.write_text("one")
        with anyio.fail_after(10):
            while "one" not in saves:
                await anyio.sleep(0.02)
        real.write_text("two")
    await anyio.sleep(0.3)
    assert "two" not in saves


async def test_a_watch_that_the_system_refuses_is_reported(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(Observer, "schedule", refuse)
    with closing(FileWatcher(lambda: None)) as watcher:
        assert not watcher.watch([tmp_path])
    with pytest.raises(OSError, match="limit"), on_save(lambda: [str(tmp_path)], lambda: None):
        pass
