"""A page may define globals that have the names of built-ins. What is private stays hidden."""

import pytest
from PIL import Image

from pilothouse.protocol import orders
from pilothouse.redaction import MASK

OWN_GLOBALS = ["", "function Node() {} function NodeFilter() {} function Boolean() {}"]
FIELD = "<input autocomplete=one-time-code autofocus style='font-size: 80px'>"


def type_at_helm(agent, operator, keys):
    operator.send(orders.TakeHelm(session=agent.session))
    operator.press(agent.session, *keys)
    operator.send(orders.ReturnHelm(session=agent.session))


@pytest.mark.parametrize("script", OWN_GLOBALS)
def test_a_screenshot_hides_a_typed_code(script, agent, show, operator):
    def picture_with(code):
        show(f"<script>{script}</script>{FIELD}")
        type_at_helm(agent, operator, code)
        with Image.open(agent("screenshot").data["path"]) as picture:
            return picture.tobytes()

    one, another, longer = map(picture_with, ("48151623", "90372654", "7730918246"))
    assert one == another != longer  # a dot for each digit


@pytest.mark.parametrize("script", OWN_GLOBALS)
def test_a_recording_leaves_it_out(script, agent, show, operator, tmp_path):
    show(f"<script>{script}</script>{FIELD}")
    agent("record", "start", tmp_path / "video.webm")
    type_at_helm(agent, operator, "48151623")
    agent("wait", 500)  # some time for the video to cover
    assert agent("record", "stop").data["withheldMs"] > 0


@pytest.mark.parametrize("script", OWN_GLOBALS)
def test_replies_mask_a_short_value_by_its_mark(script, agent, show, operator):
    show(
        f"<script>{script}</script><div id=box><div contenteditable autofocus></div></div>"
        "<input id=field><button aria-labelledby=field>b</button>"
    )
    type_at_helm(agent, operator, ["7", "x", "Tab", "9", "q"])
    for command in (["snapshot"], ["get", "text", "#box"], ["get", "html", "#box"]):
        text = agent(*command).text
        assert MASK in text and "7x" not in text and "9q" not in text
