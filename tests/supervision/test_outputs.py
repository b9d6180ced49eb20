"""Replacing somebody else's file, or writing under a dot name, is of the class `files`."""

import pytest

from tests.harness.hub import Shell

pytestmark = pytest.mark.usefixtures("policy")
ATTACHMENT = {"Content-Disposition": "attachment; filename=a.txt"}


def asks(agent, *words, **fields):
    asked = agent.attempt(*words, **fields).failed("confirmation-required", "files: ")
    agent("deny", asked.details["confirmationId"])


def test_every_output_asks_before_it_replaces_a_file(agent, show, site, tmp_path):
    show(f"<a href={site.page('Bytes', headers=ATTACHMENT)}>Get</a>")
    theirs = tmp_path / "theirs.mp4"
    theirs.write_text("mine")
    (tmp_path / "link.mp4").symlink_to(theirs)
    commands = ["download a", "wait --download", "screenshot body", "pdf", "network har stop"]
    commands += ["trace stop", "profiler stop", "state save", "record start"]
    for path in (theirs, tmp_path / "link.mp4"):
        asks(agent, "get", "title", outputPath=str(path))
        for command in commands:
            asks(agent, *command.split(), path)
    assert theirs.read_text() == "mine"


def test_dot_folders_and_dot_files_ask(hub, agent, show, tmp_path):
    show("")
    for folder in (".git/hooks", "dotfiles", ".work/app"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "hooks").symlink_to(".git/hooks")
    (tmp_path / ".config").symlink_to("dotfiles")
    (tmp_path / "dangling").symlink_to(".bashrc")
    for name in (".git/hooks/pre-commit", "hooks/pre-commit", ".config/a", ".envrc", "dangling"):
        asks(agent, "get", "title", outputPath=str(tmp_path / name))
    asks(agent, "--download-path", tmp_path / "hooks", "get", "title")
    asks(agent, "screenshot", "--screenshot-dir", tmp_path / ".git")

    inside = Shell(hub, agent.name, tmp_path / ".work/app")
    inside("version", outputPath="out/a.json")
    asks(inside, "version", outputPath=".envrc")
    asks(inside, "version", outputPath="../a.json")


def test_a_page_cannot_choose_a_dot_name(agent, show, site, tmp_path):
    url = site.page("Bytes", headers={"Content-Disposition": "attachment; filename=.envrc"})
    show(f"<a href={url}>Get</a>")
    agent("--download-path", tmp_path, "click", "a")
    agent("wait", "--download")
    (saved,) = tmp_path.iterdir()
    assert not saved.name.startswith(".")


def test_its_own_files_are_free_until_somebody_changes_them(new_hub, site, tmp_path):
    agent = new_hub.agent()
    data, picture, video = (tmp_path / name for name in ("a.json", "a.png", "a.webm"))
    for _ in range(2):
        new_hub.stop()
        agent("open", site.page("Words"))
        agent("screenshot", picture, outputPath=str(data))
        agent("batch", f"record start {video}", "record stop")
    data.write_text(data.read_text().upper())
    asks(agent, "get", "title", outputPath=str(data))


def test_an_approved_file_is_replaced(agent, operator, show, tmp_path):
    show("")
    path = tmp_path / "main.py"
    path.write_text("mine")
    call = agent.begin("batch", "get url", "get title", outputPath=str(path))
    assert "replaces" in operator.approve().needs[0]
    call.result().ok()
    assert "Test" in path.read_text()


def test_a_file_that_appears_after_the_gate_is_kept(agent, show, site, tmp_path):
    def appearing(path):
        return lambda _: path.write_text("mine") and "Bytes"

    data, download, video = (tmp_path / name for name in ("a.json", "a.txt", "a.webm"))
    result = agent.attempt("open", site.page(appearing(data)), outputPath=str(data))
    result.failed("policy-blocked", "outputPath was not written")

    link = site.page(appearing(download), headers=ATTACHMENT)
    show(f"<a href={link}>Get</a>")
    agent.attempt("download", "a", download).failed("policy-blocked", "was not written")
    agent("wait", "--download", tmp_path / "b.txt")
    assert (tmp_path / "b.txt").read_text() == "Bytes" and len(site.hits_on(link)) == 1

    agent.attempt("record", "start", video, site.page(appearing(video))).failed("policy-blocked")
    video.unlink()
    agent("record", "start", video)
    video.write_text("mine")
    agent.attempt("record", "stop").failed("artifact-missing", "another file")
    assert [each.read_text() for each in (data, download, video)] == ["mine"] * 3
    video.unlink()
    agent("record", "stop")
