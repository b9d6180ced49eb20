"""A page that is busy for longer than an action waits for its element."""

import time

import pytest

from pilothouse.pipeline.step_context import ACTIONABLE_MS


@pytest.fixture
def work(site):
    """A script that keeps its page from answering for that long, without using the processor."""
    slow = site.page(lambda _: time.sleep(ACTIONABLE_MS / 1000 + 0.5) or "")
    return f"const r = new XMLHttpRequest; r.open('GET', '{slow}', false); r.send();"


def test_input_that_takes_long_to_handle_succeeds(agent, show, work):
    show(f"""<input id=name onfocus="if (!window.worked) {{ worked = 1; {work} }}">""")
    agent("fill", "#name", "Ada")
    assert agent("get", "value", "#name").text == "Ada"


def test_a_change_that_takes_long_is_seen(agent, show, work):
    show(f'<body style="height:3000px" onscroll="onscroll = null; {work}">')
    agent("mouse", "wheel", 200)
    assert agent.value("scrollY") > 0


def test_busy_time_is_not_part_of_the_wait_for_an_element(agent, show, work):
    draw = "setTimeout(() => document.body.innerHTML = '<button>Go</button>', 700)"
    show("Building")
    agent.value(f"setTimeout(() => {{ {work}; {draw} }}, 400)")
    agent("click", "button")
