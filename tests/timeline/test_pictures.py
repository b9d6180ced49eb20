import base64
import io
import os
import time
from pathlib import Path

import pytest
from PIL import Image

from pilothouse.features.timeline.capture import has_shape
from pilothouse.protocol import orders
from pilothouse.protocol.timeline import StepPicture
from pilothouse.storage import pictures as storing
from pilothouse.storage.database import Database
from pilothouse.storage.journal import Journal
from pilothouse.storage.vault import Vault
from tests.harness.hub import OPEN
from tests.harness.operator import type_at_helm
from tests.harness.waiting import eventually

STYLE = "<style>a, button, input { display: block; width: 200px; height: 60px; border: 0 }</style>"


def test_a_picture_marks_the_control_even_if_the_step_takes_it_away(agent, show, site, timeline):
    site.page("Paid", "/pay")
    frame = site.page(f"{STYLE}<input aria-label=Town style='background: blue'>")
    form = site.page(
        f"""{STYLE}<p style="height: 200px"></p><iframe src="{frame}"></iframe>
        <p style="height: 3000px"></p>
        <form method=post action=/pay><button style="background: red">Pay now</button></form>"""
    )
    show(f"{STYLE}<h1>Chandlery</h1><a href={form} style='background: lime'>Checkout</a>")
    opened = timeline.pictured()
    assert "Chandlery" in timeline.picture(opened).layer.model_dump_json()
    agent("click", "a")
    clicked = timeline.pictured()
    assert (clicked.picture, timeline.colour_in_box(clicked)) == (opened.picture, "green")
    agent("find", "label", "Town", "fill", "Hull")
    assert timeline.colour_in_box(timeline.pictured()) == "blue"
    # With no pause before it, and far down the page.
    agent("batch", "scroll down 50", "click button")
    assert timeline.colour_in_box(timeline.pictured("Pay now")) == "red"


def test_a_commit_by_a_script_is_pictured_even_in_a_burst(agent, site, operator, policy, timeline):
    site.page("ok", "/orders")
    post = "fetch('/orders', {method: 'POST', body: 'item=7'})"
    page = site.page(
        f"""{STYLE}<button id=a style="background: red"
        onclick="this.remove(); {post}">Delete</button>
        <button id=b style="background: blue" onclick="{post}">Lantern</button>"""
    )
    agent("batch", f"open {page}", "click #a")
    assert timeline.colour_in_box(timeline.pictured("Delete")) == "red"
    policy()
    held = agent.begin("batch", "reload", "click #b")
    operator.request()
    assert timeline.colour_in_box(timeline.pictured("Lantern")) == "blue"
    operator.deny()
    held.result().failed("policy-blocked")
    asking = agent.begin("eval", "1")  # which is stopped before it begins
    assert eventually(lambda: timeline.last.status == "needs you") and timeline.pictured().picture
    operator.deny()
    asking.result().failed("policy-blocked")


def test_nothing_private_is_pictured(agent, hub, show, site, policy, timeline, secret):
    def red_pixels():
        """Each private value is drawn in red."""
        picture = timeline.picture(timeline.pictured())
        assert secret not in picture.layer.model_dump_json()
        image = Image.open(io.BytesIO(base64.b64decode(picture.webp))).convert("RGB")
        return sum(n for n, (red, green, _) in image.getcolors(10**7) if red - green > 60)

    show(
        """<style>input, p, select { color: red; font: bold 30px sans-serif }
        #badge::after { content: attr(title) }</style><h1>Hello</h1><p id=badge></p>
        <canvas id=chart height=40></canvas><script>const pen = chart.getContext('2d')
        addEventListener('input', () => {
            badge.title = icon.ariaLabel = a.value; pen.font = '30px serif'; pen.fillStyle = 'red'
            pen.fillText(a.value, 0, 30) })</script>
        <input id=a oninput="shown.textContent = chosen.text = face.alt = value; spread.innerHTML =
            `<b>${value.slice(0, 5)}</b><i>${value.slice(5)}</i>`" value=Public>
        <p id=shown></p><p id=spread></p><select><option id=chosen></select>
        <input id=code autocomplete=one-time-code aria-label=Code><input id=key name=api_key>
        <button onclick="document.querySelector('iframe').srcdoc = a.value">Frame</button>
        <img id=face src=/gone.png style="color: red; width: 200px"><input id=box maxlength=1>
        <svg id=icon width=16 height=16></svg><iframe></iframe>"""
    )
    assert red_pixels() > 100
    agent("fill", "#a", "")
    type_at_helm(hub, agent.session, *secret)
    agent("get", "title")
    assert red_pixels() == 0
    assert "Hello" in timeline.picture(timeline.last).layer.model_dump_json()
    assert not any(row.picture for row in timeline.rows() if row.kind == "helm")
    for field, text in (("#code", "482913"), ("#key", "tern-and-gull")):
        agent("fill", field, text)
        assert red_pixels() == 0 and text not in str(timeline.rows())
    agent("fill", "#box", "4")
    assert red_pixels() == 0
    agent("focus", "#code")
    agent("press", "7")
    assert "7" not in timeline.last.title + timeline.last.summary + timeline.last.detail
    agent("eval", "shown.style.textShadow = '0 90px red'")
    assert timeline.pictured().no_picture
    agent("eval", "shown.style.textShadow = ''")
    agent("click", "button")
    agent("get", "title")
    assert "could not be covered" in timeline.pictured().no_picture

    policy("open", {"effect": "observe", "origin": site.cross_site, "decision": "deny"})
    show(f"<iframe src='{site.page('Barred').replace(site.origin, site.cross_site)}'></iframe>")
    assert timeline.pictured().no_picture == "The agent may not look at this page."
    barred = site.page("<title>Barred</title><button>Barred</button>")
    agent("open", barred.replace(site.origin, site.cross_site))
    agent("click", "button")
    assert "Barred" not in str(timeline.rows()[-2:])


def test_pictures_are_encrypted_and_can_be_deleted_or_turned_off(
    agent, hub, show, operator, timeline
):
    show("<h1>Lighthouse</h1>")
    row = timeline.pictured()
    file = Path(hub.home.state_folder, "pictures", row.picture)
    assert file.stat().st_mode & 0o077 == 0 and b"WEBP" not in file.read_bytes()
    assert operator.send(orders.GetPicture(picture="../vault/key")).picture is None
    assert operator.send(orders.DeletePictures(session=agent.session)).count == 1
    assert timeline.picture(row) is None and timeline.row("Opened") == row

    hub.configure(OPEN + "[timeline]\npictures = false\n")
    show("<form method=post><button>Pay now</button></form>")
    agent("click", "button")
    hub.configure(OPEN)
    show("Again")
    timeline.pictured()
    assert len(list(file.parent.iterdir())) == 1 and not timeline.row("Pay now").picture


@pytest.fixture
def store(tmp_path):
    return storing.Pictures(str(tmp_path), Vault(str(tmp_path)))


def put(store, session, limit=10**9):
    return store.put(session, StepPicture(webp="A" * 4000, width=8, height=8), limit)


def test_the_oldest_pictures_go_first_by_size_and_by_age(store, tmp_path):
    ids = [put(store, f"s{number % 2}", limit=20_000) for number in range(12)]
    kept = [store.exists(id) for id in ids]
    assert kept == sorted(kept) and 4 <= sum(kept) <= 6
    assert sum(each.stat().st_size for each in tmp_path.glob("pictures/*/*")) <= 20_000
    for id in ids[-4:-2]:
        os.utime(tmp_path / "pictures" / id, (1, 1))
    store.prune(10**9, cutoff=time.time() - 60)
    assert not store.exists(ids[-3]) and store.get(ids[-2]).width == 8


def test_a_full_disk_costs_pictures_and_no_row(store, tmp_path, monkeypatch):
    database, id = Database(str(tmp_path / "journal.db")), put(store, "s")
    journal = Journal(database)
    pages = database.execute("PRAGMA page_count")[0][0]
    database.execute(f"PRAGMA max_page_count = {pages}")  # SQLite then reports a full disk

    def make_room():
        database.execute("PRAGMA max_page_count = 100000")
        return store.make_room()

    journal.make_room = make_room
    for _ in range(5):
        journal.add("call", "a", "s", "open", "ok", detail="x" * 4000, must_succeed=True)
    assert not (store.exists(id) or journal.problem)
    monkeypatch.setattr(storing, "RESERVE_BYTES", 2**62)
    with pytest.raises(OSError, match="almost full"):
        put(store, "s")


def test_a_picture_that_cannot_be_stored_fails_no_call(new_hub, site):
    agent = new_hub.agent()
    new_hub.start()
    Path(new_hub.home.state_folder, "pictures").write_text("in the way")
    agent("open", site.page("Hello"))
    assert "could not be stored" in eventually(lambda: new_hub.journal()[-1]["no_picture"])


def test_only_a_picture_of_the_viewports_shape_is_taken_for_the_viewport():
    Image.new("RGB", (200, 100)).save(jpeg := io.BytesIO(), "JPEG")
    assert has_shape(jpeg.getvalue(), 100, 50) and not has_shape(jpeg.getvalue(), 100, 100)
    assert not has_shape(b"", 100, 50)
