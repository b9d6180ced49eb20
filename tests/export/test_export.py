"""`pilothouse export` and the text of `pilothouse log`. Pages are read in a real Chromium."""

import base64
import io
import json
import os
import stat
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from pilothouse.base.failures import Failure
from pilothouse.browser.launch.executable import find_browser
from pilothouse.features.export import html_format
from pilothouse.features.export.writer import write_export
from pilothouse.features.recording.model import Recording
from pilothouse.features.recording.store import RecordingStore
from pilothouse.protocol import orders
from pilothouse.protocol.timeline import Change, Facts, StepPicture
from pilothouse.storage.database import Database
from pilothouse.storage.journal import Journal
from pilothouse.storage.pictures import Pictures
from pilothouse.storage.vault import Vault
from tests.harness.hub import Hub
from tests.harness.waiting import eventually
from tests.released.unpack import RELEASES, unpack

FORM = """<title>Shop</title><form method=post action=/ordered>
<label>Quantity <input name=quantity></label><input type=password name=word aria-label=Word>
<button id=b1>Place order</button></form>"""


@contextmanager
def reading(path, **options):
    """Opens a file, and checks afterwards that it has asked for nothing and broken no rule."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        page, seen = browser.new_page(**options), []
        page.on("request", lambda request: seen.append(request.url))
        page.on("console", lambda message: seen.append(message.text))
        page.goto(path.as_uri())
        yield page
        assert [each for each in seen if not each.startswith("data:")] == [path.as_uri()]


@pytest.fixture
def journal(new_hub):
    """A journal that the test writes itself, in a home where no hub runs."""
    Path(new_hub.home.operator_token).touch()
    with closing(Database(new_hub.home.database)) as database:
        yield Journal(database)


def put_picture(home, colour):
    Image.new("RGB", (64, 36), colour).save(content := io.BytesIO(), "webp", lossless=True)
    picture = StepPicture(webp=base64.b64encode(content.getvalue()).decode(), width=640, height=360)
    return Pictures(home.state_folder, Vault(home.state_folder)).put("s", picture, 2**30)


def test_a_reader_learns_what_changed_by_whom_why_and_who_allowed_it(
    hub, agent, operator, policy, site, secret, tmp_path
):
    policy("open", {"effect": "commit", "decision": "ask"})
    url = site.page(FORM)
    site.page("<p role=status>Order 7 was placed.", "/ordered")
    agent("goal", "Restock the shelves")
    for quantity, answer in (("12", operator.approve), ("99", lambda: operator.deny("Too many"))):
        agent("open", url)
        agent("fill", "[name=quantity]", quantity)
        if quantity == "99":
            agent("fill", "[name=word]", secret)
        call = agent.begin("click", "#b1", reason=f"We lack {quantity}")
        answer()
        call.result()
    operator.send(orders.SendNote(session=agent.session, note="Stop there"))
    agent.attempt("get", "value", "html").failed("upstream-error")
    [placed] = eventually(
        lambda: [
            row
            for row in hub.journal("--session", agent.session)
            if row["page_said"] and row["picture"]
        ]
    )
    person = placed["changes"][0]["allowed_by"]

    path = tmp_path / "new/Report.HTML"
    reply = operator.send(orders.Export(path=str(path), session=agent.session))
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and secret not in path.read_text()
    with reading(path, java_script_enabled=False) as page:
        [change] = page.locator("#changes article").all_inner_texts()
        for words in (
            'Clicked "Place order"',
            "Quantity 12",
            "Order 7 was placed.",
            f"{agent.name} in {placed['folder']}",
            "Stated goal\nRestock the shelves",
            "Stated reason\nWe lack 12",
            f"Allowed by\n{person}",
        ):
            assert words in change
        [line] = page.locator("#overview tbody tr").all_inner_texts()
        project = f"{agent.name} in {Path(placed['folder']).name}"
        assert line.split("\t")[1:] == ["Order 7 was placed.", project, "We lack 12", person]
        assert page.locator("#changes svg rect").count() == 1
        [denied] = page.locator("#denied article").all_inner_texts()
        assert "Not sent\nQuantity 99" in denied and f"Denied by\n{person} Too many" in denied
        assert page.locator("#failures article").count() == 1
        assert "Stop there" in page.inner_text(".step.person")
        assert page.locator(".step:visible").count() == reply.count
        page.check("#changes-only")
        assert page.locator(".step:visible").count() == 1

    mine = ("--session", agent.session.upper(), "--since", "1H")
    assert hub.cli("export", *mine, "rows.json", cwd=tmp_path).returncode == 0
    exported = json.loads((tmp_path / "rows.json").read_text())
    assert (exported["version"], len(exported["rows"])) == (1, reply.count)
    [row] = [each for each in exported["rows"] if each["id"] == placed["id"]]
    assert [request["by"] for request in row["requests"]] == [person]
    assert base64.b64decode(exported["pictures"][row["picture"]]["webp"])[8:12] == b"WEBP"

    log = hub.cli("log", *mine).stdout
    assert len(log.splitlines()) == reply.count
    assert (
        f"""Δ Clicked "Place order"  (allowed by {person})  (agent's reason: We lack 12)""" in log
    )
    assert f"(denied by {person}: Too many)" in log


def test_text_stays_text_and_a_shared_picture_is_embedded_once(new_hub, journal, site, tmp_path):
    markup = f"""'"></title></bdi><img src={site.origin}><script>alert(1)</script>{{{{7*7}}}}<!--"""
    text = f"{markup}\u202e\x1b[2J\0{'W' * 150}"
    texts = {name: text for name, field in Facts.model_fields.items() if field.annotation is str}
    change = Change(
        status="sent",
        context=[text],
        values=[(text, text), ("Row", "1"), ("Row", "2")],
        sends=[text],
        allowed_by=text,
    )
    facts = texts | {"picture": put_picture(new_hub.home, "#0000ff"), "box": (20, 20, 100, 40)}
    facts |= {"page_url": "javascript:alert(1)", "changes": [change], "detail": text}
    first = journal.add("call", text, text, text, "timeout", **facts)
    journal.add("request", text, text, text, "denied", asked_in=first, by=text, said=text)
    journal.add("note", text, text, text, text, by=text, **facts)
    journal.add("call", "ada", "s", "click", "ok", picture=text)
    video = {"path": markup, "target": "", "format": "mp4", "fps": 1, "started_at": 0}
    RecordingStore(new_hub.home.state_folder).add(
        Recording(id="r", session="s", agent=None, moments={first: 75.5}, **video)
    )
    path = tmp_path / "a.html"
    assert write_export(new_hub.home, path, None, None).pictures == 1
    assert path.read_text().count("data:image/webp") == 1

    with reading(path, viewport={"width": 360, "height": 700}, color_scheme="dark") as page:
        assert page.locator("script, img, [href]:not([href^='#'], [href^='data:'])").count() == 0
        shown = page.text_content("body")
        assert rf"{markup}\u202e\x1b[2J\x00W" in shown and not {*"\u202e\x1b\0"} & {*shown}
        assert f"01:15 in {markup}" in shown and "javascript:alert(1)" in shown
        assert "Row 1, 2" in shown
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        drawn = Image.open(io.BytesIO(page.locator(".step svg").last.screenshot())).convert("RGB")
        assert drawn.getpixel((drawn.width // 2, drawn.height // 2)) == (0, 0, 255)
        assert drawn.getpixel((drawn.width // 10, drawn.height // 9)) != (0, 0, 255), "the mark"
    assert not site.hits
    log = new_hub.cli("log").stdout
    assert rf"{markup}\u202e\x1b[2J\x00W" in log and not {*"\u202e\x1b\0"} & {*log}


def test_what_was_not_changed_is_told_apart(new_hub, journal, tmp_path):
    failed = Change(status="failed", problem="HTTP 500", allowed_by="rule 2", values=[("N", "1")])
    journal.add("call", "ada", "s", "click #save", "ok", changes=[failed])
    journal.add("call", "ada", "s", "wait 9000", "aborted", detail="The operator cancelled it.")
    held = Change(status="held", context=["Customers: 3", "Invoices: 3"])
    asking = journal.add("call", "ada", "s", "click #delete", "waiting", changes=[held])
    journal.add("request", "ada", "s", "Delete", "pending", asked_in=asking)
    journal.end_open_rows()
    write_export(new_hub.home, path := tmp_path / "a.html", None, None)
    with reading(path) as page:
        assert page.locator("#overview, #changes article, #denied article").count() == 0
        [failure] = page.locator("#failures article").all_inner_texts()
        for words in ("change failed", "HTTP 500", "Tried to send\nN 1", "Allowed by\nrule 2"):
            assert words in failure
        [missed] = page.locator("#missed article").all_inner_texts()
        assert "Customers: 3\nInvoices: 3" in missed and "The hub stopped before anyone" in missed
        assert "in time" not in missed
    line = new_hub.cli("log").stdout.splitlines()[0]
    assert line.endswith("ada  s  click #save  (its change failed: HTTP 500)  (allowed by rule 2)")


def test_a_page_without_room_keeps_the_pictures_of_changes(new_hub, journal, tmp_path, monkeypatch):
    home, sent = new_hub.home, [Change(status="sent")]
    for colour, changes in (("red", []), ("green", sent), ("blue", [])):
        journal.add(
            "call", "ada", "s", "x", "ok", picture=put_picture(home, colour), changes=changes
        )
    monkeypatch.setattr(html_format, "PICTURE_BYTES", 1)
    assert write_export(home, tmp_path / "a.html", None, None).left_out == 2
    page = (tmp_path / "a.html").read_text()
    assert "lacks 2 pictures" in page and "<use" in page.partition('id="missed"')[0]
    assert write_export(home, tmp_path / "a.json", None, None).pictures == 3

    (key := Path(home.state_folder, "vault/key")).unlink()
    assert write_export(home, tmp_path / "a.json", None, None).pictures == 0 and not key.exists()


def test_a_refused_export_writes_nothing(new_hub, journal, tmp_path):
    home, out = new_hub.home, tmp_path / "out"
    journal.add("call", "ada", "shop", "click", "ok")
    write_export(home, earlier := out / "earlier.html", None, None)
    (out / "mine.html").write_text("<!doctype html>\nMy work")
    (out / "link.json").symlink_to("mine.html")
    (out / "folder.html").mkdir()
    (out / "inside").symlink_to(home.state_folder)
    os.mkfifo(out / "pipe.json")
    before = {path: path.lstat().st_mtime_ns for path in out.iterdir()}
    for name, session, since, says in (
        ("a.txt", None, None, r"\.html or \.json"),
        ("mine.html", None, None, "not an earlier export"),
        ("link.json", None, None, "not an earlier export"),
        ("folder.html", None, None, "not an earlier export"),
        ("pipe.json", None, None, "not an earlier export"),
        ("mine.html/a.html", None, None, "cannot be written"),
        ("inside/a.html", None, None, "own folders"),
        ("earlier.html", "shpo", None, "no session named 'shpo'. The latest are: shop"),
        ("earlier.html", "\udcff", None, "no session named"),
        ("earlier.html", "shop", time.time() + 60, "no rows of session shop since then"),
    ):
        with pytest.raises(Failure, match=says):
            write_export(home, out / name, session, since)
    assert {path: path.lstat().st_mtime_ns for path in out.iterdir()} == before

    journal.add("call", "ada", "shop", "a later row", "ok")
    write_export(home, earlier, None, None)
    assert "a later row" in earlier.read_text()


def test_the_log_selects_by_time_and_by_the_word_missed(new_hub, journal):
    journal.add("call", "ada", "s", "long ago", "ok", at=time.time() - 7200)
    asking = journal.add("call", "ada", "s", "click #pay", "confirmation-required")
    journal.add("request", "ada", "s", "Pay", "expired", asked_in=asking)
    journal.add("note", "ada", "s", "Note", "expired", by="bob")
    for _ in range(200):
        journal.add("call", "ada", "s", "snapshot", "ok")
    assert len(new_hub.cli("log", "--since", "1h").stdout.splitlines()) == 202
    [line] = new_hub.cli("log", "--outcome", "Missed").stdout.splitlines()
    assert line.endswith("missed     ada  s  click #pay")


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_journal_is_exported_whole_and_left_as_it_is(release, tmp_path):
    rows = unpack(release, tmp_path / "copy", "http://127.0.0.1:9")["journal"]
    home = Hub(tmp_path / "copy/home").home

    def stored():
        files = (path for path in Path(home.root).rglob("*") if path.is_file())
        # SQLite makes these two for any reader.
        return {
            path: path.read_bytes() for path in files if not path.name.endswith(("-shm", "-wal"))
        }

    before = stored()
    write_export(home, tmp_path / "a.json", None, None)
    write_export(home, tmp_path / "a.html", None, None)
    assert stored() == before
    exported = json.loads((tmp_path / "a.json").read_text())
    for old, new in zip(rows, exported["rows"], strict=True):
        assert all(new[key] == old[key] for key in old if not key.endswith("at"))
    page = (tmp_path / "a.html").read_text()
    assert page.count('<article id="row-') == len(rows) and "did not record changes" in page
