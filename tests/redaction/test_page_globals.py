"""A page may define globals that have the names of built-ins. What is private stays hidden."""

import pytest
from PIL import Image

from pilothouse.redaction import MASK
from tests.harness.operator import type_at_helm

# Replaces every class and namespace, and changes what old libraries change.
REPLACE_ALL = """
Array.prototype.toJSON = () => "x";
Array.from = Object.keys = JSON.stringify = () => [];
for (const name of Object.getOwnPropertyNames(window)) {
  if (/^[A-Z]|^(eval|getComputedStyle)$/.test(name)) window[name] = {};
}
"""
OWN_GLOBALS = ["", REPLACE_ALL]
FIELD = "<input autocomplete=one-time-code autofocus style='font-size: 80px'>"


@pytest.mark.parametrize("script", OWN_GLOBALS)
def test_a_screenshot_hides_a_typed_code(script, hub, agent, show):
    def picture_with(code):
        show(f"<script>{script}</script>{FIELD}")
        type_at_helm(hub, agent.session, *code)
        with Image.open(agent("screenshot").data["path"]) as picture:
            return picture.tobytes()

    one, another, longer = map(picture_with, ("48151623", "90372654", "7730918246"))
    assert one == another != longer  # a dot for each digit


@pytest.mark.parametrize("script", OWN_GLOBALS)
def test_a_recording_leaves_it_out(script, hub, agent, show, tmp_path):
    show(f"<script>{script}</script>{FIELD}")
    agent("record", "start", tmp_path / "video.webm")
    type_at_helm(hub, agent.session, *"48151623")
    agent("wait", 500)  # some time for the video to cover
    assert agent("record", "stop").data["withheldMs"] > 0


@pytest.mark.parametrize("script", OWN_GLOBALS)
def test_replies_mask_a_short_value_by_its_mark(script, hub, agent, show):
    show(
        f"<script>{script}</script><div id=box><div contenteditable autofocus></div></div>"
        "<input id=field><button aria-labelledby=field>b</button>"
    )
    type_at_helm(hub, agent.session, "7", "x", "Tab", "9", "q")
    for command in (["snapshot"], ["get", "text", "#box"], ["get", "html", "#box"]):
        text = agent(*command).text
        assert MASK in text and "7x" not in text and "9q" not in text


def test_text_is_marked_even_if_the_page_breaks_our_script(hub, agent, show):
    show("<input id=field autofocus><script>Array.prototype.flatMap = null</script>")
    type_at_helm(hub, agent.session, "7", "x")
    assert agent("eval", "field.value.length").data["result"] == 2
    for command in (["snapshot"], ["get", "value", "#field"]):
        text = agent(*command).text
        assert MASK in text and "7x" not in text
