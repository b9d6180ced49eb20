import json
import os
import time
from pathlib import Path

import pytest

from pilothouse.pipeline.artifacts import examine, verification
from pilothouse.pipeline.verbs.outcome import Artifact

PNG = b"\x89PNG\r\n\x1a\n"


@pytest.mark.parametrize(
    ("kind", "content", "age", "status", "state"),
    [
        ("image", PNG, 0, "saved", "verified"),
        ("image", None, 0, "missing", "missing"),
        ("image", PNG, 60, "stale", "missing"),
        ("image", PNG, -600, "stale", "missing"),
        ("image", b"<html>", 0, "unverified", "unverified"),
        ("pdf", PNG, 0, "unverified", "unverified"),
        ("har", b"", 0, "unverified", "unverified"),
        ("download", b"", 0, "saved", "verified"),
    ],
)
def test_a_file_is_saved_only_if_there_fresh_and_of_its_type(
    tmp_path, kind, content, age, status, state
):
    path, now = tmp_path / "file.png", time.time()
    if content is not None:
        path.write_bytes(content)
        os.utime(path, (now - age, now - age))
    found = examine(Artifact(path, kind), "file.png", now)
    assert found["status"] == status
    assert verification([found])["artifacts"][0]["state"] == state
    assert verification([found])["verified"] == (status == "saved")


def test_a_relative_path_is_saved_in_the_callers_folder(hub, agent, site, tmp_path):
    agent("open", site.page("Page"))
    words = ("--session", agent.session, "--json", "screenshot", "a/b/shot.png")
    details = json.loads(hub.cli(*words, cwd=tmp_path).stdout)["details"]
    path = tmp_path / "a" / "b" / "shot.png"
    assert details["artifacts"] == [
        {
            "path": str(path),
            "absolutePath": str(path),
            "requestedPath": "a/b/shot.png",
            "kind": "image",
            "mediaType": "image/png",
            "exists": True,
            "sizeBytes": path.stat().st_size,
            "status": "saved",
        }
    ]
    assert details["successCategory"] == "artifact-saved"
    assert details["artifactVerification"]["verifiedCount"] == 1


def test_two_outputs_are_never_one_file(agent, tmp_path):
    kept = tmp_path / "café.png"
    kept.write_text("mine")
    (tmp_path / "soft.png").symlink_to(kept)
    (tmp_path / "hard.png").hardlink_to(kept)
    (tmp_path / "here").symlink_to(tmp_path)
    (tmp_path / "dangling.png").symlink_to(tmp_path / "new.png")
    aliases = ("café.png", "soft.png", "hard.png", "CAFÉ.png", "cafe\u0301.png", "here/café.png")
    for first, second in [*((kept.name, each) for each in aliases), ("new.png", "dangling.png")]:
        one, other = str(tmp_path / first), str(tmp_path / second)
        rows = json.dumps([["screenshot", one], ["pdf", other]])
        for result in (
            agent.attempt("screenshot", one, outputPath=other),
            agent.attempt("batch", stdin=rows),
        ):
            assert result.category == "validation-error"
            assert "same file" in result.error
    assert kept.read_text() == "mine"


def test_an_output_must_be_a_plain_file(agent, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "a folder" in agent.attempt("pdf", tmp_path).error
    assert "not a regular file" in agent.attempt("console", outputPath=f"{tmp_path}/pipe").error


def test_output_path_gets_the_whole_masked_data_on_success_only(agent, site, tmp_path):
    path = tmp_path / "new" / "out.json"
    agent(
        "open",
        site.page("<script>for (let n = 0; n < 200; n++) console.log('token=x7k2p9')</script>"),
    )
    result = agent("console", outputPath=f"@{path}")
    assert result.details["outputFile"] == {
        "path": f"@{path}",
        "absolutePath": str(path),
        "bytes": path.stat().st_size,
        "status": "saved",
        "source": "details.data",
    }
    written = path.read_text()
    assert json.loads(written)["messages"] == [{"type": "log", "text": "token=[REDACTED]"}] * 200
    assert not agent.attempt("network", "request", "r99", outputPath=str(path)).success
    assert path.read_text() == written
    agent.attempt("get", "url", outputPath=f"{path}/below").failed("validation-error", "is a file")
    failed = agent.attempt("get", "title", outputPath=str(tmp_path / ("n" * 300)))
    assert (failed.success, failed.details["outputFile"]["status"]) == (False, "failed")


def test_the_manifest_follows_files_and_closing_deletes_none(new_hub, site, tmp_path):
    agent = new_hub.agent()
    agent("open", site.page("<p>Line</p>" * 1500))
    chosen, removed = tmp_path / "a.pdf", tmp_path / "b.png"
    agent("pdf", chosen)
    agent("screenshot", removed)
    unnamed = Path(agent("screenshot").data["path"])
    spill = agent("snapshot").details["fullOutputPath"]
    removed.unlink()
    manifest = agent("close").details["artifactManifest"]
    assert [(e["path"], e["retentionState"], e["storageScope"]) for e in manifest["entries"]] == [
        (str(chosen), "live", "explicit-path"),
        (str(removed), "missing", "explicit-path"),
        (str(unnamed), "live", "process-temp"),
        (spill, "ephemeral", "process-temp"),
    ]
    assert (manifest["version"], manifest["liveCount"], manifest["evictedCount"]) == (1, 3, 0)
    new_hub.stop()
    assert chosen.exists()
    assert unnamed.exists()
