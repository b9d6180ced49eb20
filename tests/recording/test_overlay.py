"""The pointer and the captions that the encoder draws."""

import json
import math
from pathlib import Path

import av
import pytest
from PIL import ImageChops

from pilothouse.features.recording import spool
from pilothouse.features.recording.captions import find_captions
from pilothouse.features.recording.marks import PointerMark, StepMark, read_marks
from pilothouse.features.recording.spool import SpoolEntry, SpoolEntryKind
from pilothouse.protocol import orders
from tests.harness.videos import COLOURS, keep_recording, painted, wait_for_frames
from tests.harness.waiting import eventually
from tests.recording.test_spool import encode, picture, spooled

RING, AMBER = (255, 64, 160), (130, 66, 0)


def frames_of(path):
    with av.open(str(path)) as container:
        return [(frame.time, frame.to_image()) for frame in container.decode(video=0)]


def box_of(image, colour, within=30):
    """The box around the pixels of a colour, or None."""
    masks = [
        band.point(lambda level, wanted=wanted: 255 * (abs(level - wanted) < within))
        for band, wanted in zip(image.split(), colour, strict=True)
    ]
    return ImageChops.darker(ImageChops.darker(*masks[:2]), masks[2]).getbbox()


def middle(box):
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def is_bare(image):
    """Whether it is all of one colour."""
    return all(high - low < 40 for low, high in image.getextrema())


def marks_of(agent, recording):
    """Reads a running recording's spool, once all that has happened is in it."""
    keep_recording(agent, 0.3)
    path = Path(agent.hub.home.state_folder, "recordings", recording, "frames.spool")
    return read_marks(spool.read(path))


def captions_of(marks):
    return [each for each in find_captions(marks.steps, marks.withheld) if each.state != "running"]


def test_a_press_is_drawn_where_it_lands_on_a_phone_and_in_a_frame(agent, site, video):
    square = "<button style='all:unset;display:block;margin:90px;width:200px;height:200px;"
    inner = site.page(painted("white", f"{square}background:blue'></button>"))
    frame = f"<iframe src={inner} style='margin:300px;width:500px;height:500px;border:0'></iframe>"
    agent("set", "device", "iPhone 14")  # which shrinks a page that has no viewport tag
    agent("open", site.page(painted("white", frame)))
    agent("record", "start", video, "--fps", 5)
    agent("frame", "iframe")
    agent("click", "button")
    keep_recording(agent, 0.8)
    agent("record", "stop")
    images = [image for _, image in frames_of(video)]
    pressed = next(image for image in images if box_of(image, RING))
    button = middle(box_of(pressed, COLOURS["blue"]))
    assert math.dist(middle(box_of(pressed, RING)), button) < 4
    around = [round(at + by) for by in (-10, 10) for at in button]
    assert is_bare(images[0].crop(around)) and not box_of(images[-1], RING)
    assert box_of(images[-1].crop(around), (0, 0, 0), within=60)  # the arrow stays


def test_the_pointer_follows_the_agents_mouse_but_not_a_persons(agent, record, operator, video):
    id = record(
        """<p id=a style="position:fixed;margin:0;left:0;top:0;width:80px;height:80px">
        <p id=b style="position:fixed;margin:0;left:200px;top:0;width:80px;height:80px"></p>"""
    ).data["recordingId"]
    agent("hover", "#b")
    agent.attempt("drag", "#a", "#b", "--hold", 0)
    agent("mouse", "move", 7, 9)
    agent("mouse", "down")
    agent("mouse", "up")
    asking = agent.begin("handoff", "Have a look")
    operator.request()
    operator.send(orders.TakeHelm(session=agent.session))
    operator.press(agent.session, "a")
    operator.send(orders.ReturnHelm(session=agent.session))
    asking.result().ok()
    marks = marks_of(agent, id)
    states = [each.state for each in captions_of(marks) if "Have a look" in each.text]
    assert "needs-person" in states and states[-1] in ("needs-person", "done")
    pointers = [(mark.point, mark.is_down) for _, mark in marks.pointers]
    assert pointers[:4] == [(None, False), ([240, 40], False), ([40, 40], False), ([40, 40], True)]
    assert ([240, 40], True) in pointers
    assert pointers[-4:] == [([7, 9], False), ([7, 9], True), ([7, 9], False), (None, False)]

    agent("record", "restart", video.with_name("plain.mp4"), "--plain")
    agent("click", "#a")
    agent("record", "stop")
    assert all(is_bare(image) for _, image in frames_of(video.with_name("plain.mp4")))


def test_captions_tell_how_steps_went_and_nothing_that_is_withheld(
    agent, record, operator, policy, site, other_site
):
    barred = {"effect": "observe", "origin": other_site.origin, "decision": "deny"}
    policy("open", barred, {"effect": "code", "decision": "ask"})
    id = record("<button>First</button><button>Second</button>").data["recordingId"]
    agent("batch", stdin=json.dumps([["click", "text=First"], ["click", "text=Second"]]))
    agent.attempt("click", "#missing", timeoutMs=300)
    asking = agent.begin("eval", "1 + 1")
    operator.deny("For my eyes")
    asking.result()
    operator.send(orders.SendNote(session=agent.session, note="For my eyes"))
    agent("record", "pause")
    agent("wait", "--text", "First")
    agent("record", "resume")
    shown = captions_of(marks_of(agent, id))
    assert [each.state for each in shown] == ["done", "done", "failed", "needs-approval", "denied"]
    assert [each.text for each in shown[:2]] == ['Clicked "First"', 'Clicked "Second"']
    leads = [each.text.partition(": ")[0] for each in shown[2:]]
    assert leads == ["Failed", "Waiting for approval", "Denied"]
    assert "eyes" not in str(shown)

    agent.hub.agent("guest", agent.session)("click", "text=First")
    shown = captions_of(marks_of(agent, id))
    assert shown[-1].text == "A step by another agent"

    keep_recording(agent, 0.5)
    agent("open", other_site.page(painted("yellow", "<button>Barred</button>")))
    agent.attempt("click", "button")
    eventually(lambda: marks_of(agent, id).withheld)
    agent("open", site.page(painted("lime")))
    wait_for_frames(agent, 2)
    marks = marks_of(agent, id)
    assert [each.text for each in captions_of(marks)] == [each.text for each in shown]
    host = other_site.origin.partition("//")[2]
    assert not any(host in mark.text or "Barred" in mark.text for _, mark in marks.steps)


@pytest.mark.parametrize("size", [(640, 360), (30, 20)])
def test_captions_avoid_the_control_and_a_withheld_page_whatever_their_text(tmp_path, size):
    def marked(at, mark):
        kind = SpoolEntryKind.STEP if isinstance(mark, StepMark) else SpoolEntryKind.POINTER
        return SpoolEntry(kind, at, at, json.dumps(mark).encode())

    text = "Привет 顧客 مرحبا \x1b[2J\n\ud83d e\u0301\u0301\u202e" * 20
    entries = [
        picture(0, "white", size),
        marked(0, PointerMark((1e300, -1e300))),
        marked(6.3, StepMark(1, 0, "needs-approval", text, (0, 20))),  # after frames get rare
        marked(6.5, StepMark(1, 0, "silent")),
        marked(7.3, StepMark(2, 0, "needs-approval", "Low", (330, 350))),
        marked(7.5, StepMark(2, 0, "done", "Low")),
        marked(8.4, PointerMark((20, 20), True)),
        SpoolEntry(SpoolEntryKind.BLANK, 8.5, 8.5),
        SpoolEntry(SpoolEntryKind.TICK, 9, 9),
    ]
    assert "video" in encode(spooled(tmp_path / "spool", entries), tmp_path / "a.mp4")
    if size[0] == 640:
        frames = {round(at, 2): image for at, image in frames_of(tmp_path / "a.mp4")}
        left, top, right, _ = box_of(frames[6.3], AMBER)
        assert 0 < left < 40 and 600 < right < 640 and top > 300
        assert box_of(frames[7.3], AMBER)[3] < 60
        assert is_bare(frames[6.5]) and box_of(frames[8.4], RING)
        assert is_bare(frames[8.5].crop((0, 0, 640, 150)))
        assert is_bare(frames[8.5].crop((0, 210, 640, 360)))
