"""A file that holds a private value reaches the agent only if the operator agrees."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from pilothouse.protocol import orders
from tests.harness.waiting import eventually

PASSWORD = "zq7-Kiel-x2vw"
EXPORT = f"user,password\r\nada,{PASSWORD}\r\n".encode()
ATTACHMENT = {"Content-Disposition": "attachment; filename=export.csv"}


@pytest.fixture
def signed_in(hub, agent, show, site, operator):
    """A person has typed the password, and the default policy is in force."""
    site.page(EXPORT, "/export", headers=ATTACHMENT)
    site.page("a,b\r\n1,2\r\n", "/clean", headers=ATTACHMENT)
    show(
        "<input type=password autofocus><a id=export href=/export>A</a> <a id=ok href=/clean>B</a>"
    )
    operator.send(orders.TakeHelm(session=agent.session))
    operator.press(agent.session, *PASSWORD)
    operator.send(orders.ReturnHelm(session=agent.session))
    hub.configure("[policy]\nwait_seconds = 20\n")


def test_a_download_waits_for_approval_and_is_fetched_once(
    signed_in, agent, site, operator, tmp_path
):
    assert Path(agent("download", "#ok", tmp_path / "ok.csv").data["path"]).exists()
    call = agent.begin("download", "#export", path := tmp_path / "export.csv")
    [permission] = operator.request().needs
    assert permission.startswith(f"credentials on {site.origin}") and "export.csv" in permission
    assert not path.exists()
    operator.approve()
    call.result().ok()
    assert path.read_bytes() == EXPORT
    assert len(site.hits_on("/export")) == 1


def test_a_denied_download_leaves_nothing(signed_in, hub, agent, site, operator, tmp_path):
    folder = tmp_path / "saved"
    site.page(export := EXPORT + str(tmp_path).encode(), "/export", headers=ATTACHMENT)
    agent("--download-path", folder, "click", "#export")
    call = agent.begin("wait", "--download")
    operator.deny()
    call.result().failed("policy-blocked", "denied")
    assert not list(folder.glob("*")) and not copies_of(export)
    eventually(lambda: not operator.requests)
    agent("click", "#ok")
    assert Path(agent("wait", "--download").data["path"]).read_bytes() == b"a,b\r\n1,2\r\n"

    hub.configure('[[policy.rules]]\neffect = "credentials"\ndecision = "deny"\n')
    agent.attempt("download", "#export", folder / "a.csv").failed("policy-blocked", "credentials")
    assert not (folder / "a.csv").exists() and not copies_of(export)
    agent("download", "#ok", folder / "a.csv")


def test_a_persons_own_download_waits_for_approval(hub, agent, show, site, operator):
    site.page("recovery codes", "/export", headers=ATTACHMENT)
    show("<a href=/export>Save my codes</a>")
    operator.send(orders.TakeHelm(session=agent.session))
    operator.press(agent.session, "Tab", "Enter")
    eventually(lambda: list(copies_of(b"recovery codes")))
    operator.send(orders.ReturnHelm(session=agent.session))
    hub.configure("[policy]\nwait_seconds = 20\n")
    call = agent.begin("wait", "--download")
    assert "started by a person" in operator.request().needs[0]
    operator.approve()
    assert Path(call.result().ok().data["path"]).read_text() == "recovery codes"


def copies_of(content):
    """In the temp folders of the browser and the hub."""
    found = []
    for pattern in ("playwright-artifacts-*/*", "pilothouse-download-*/*"):
        for path in Path(tempfile.gettempdir()).glob(pattern):
            with suppress(OSError):
                if path.stat().st_size == len(content) and path.read_bytes() == content:
                    found.append(path)
    return found


def test_a_har_leaves_out_a_picture_with_a_private_value(signed_in, agent, site):
    gif = {"Content-Type": "image/gif"}
    site.page(b"GIF89a\0\xff" + PASSWORD.encode(), "/a.gif", headers=gif)
    site.page(b"GIF89a\0\xff", "/b.gif", headers=gif)
    agent("network", "har", "start", "--content", "all")
    read = "fetch('/a.gif').then(r => r.text()).then(() => fetch('/b.gif')).then(r => r.text())"
    agent("open", site.page(f"<script>{read}.then(() => document.write('Done'))</script>"))
    agent("wait", "--text", "Done")
    har = json.loads(Path(agent("network", "har", "stop").data["path"]).read_text())
    private, clean = (each["response"]["content"] for each in har["log"]["entries"][1:])
    assert "text" not in private and "secret" in private["comment"]
    assert clean["text"] == "R0lGODlhAP8="
