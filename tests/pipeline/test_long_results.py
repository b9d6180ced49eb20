"""Long replies: where they are cut, and how an agent without files gets the rest."""

import re
from pathlib import Path

LINES = "Array.from({length: 5000}, (_, n) => `línea ${n}`).join('\\n')"
WHOLE = "\n".join(f"línea {n}" for n in range(5000))


def follow(agent, text):
    """Returns a shortened text and its further parts, without their notes."""
    parts = []
    while True:
        body, _, note = text.rpartition("\n[")
        parts.append(body)
        if not (onward := re.search(r"`(more \w+ \d+)`", note)):
            return parts
        text = agent(*onward[1].split()).text


def test_many_short_lines_are_not_cut(agent, show):
    show("")
    reply = agent("eval", "'line\\n'.repeat(3000)")
    assert reply.text.count("line") == 3000 and "fullOutputPath" not in reply.details


def test_the_parts_make_up_the_whole_and_run_nothing_again(agent, show):
    show("")
    first = agent("eval", f"window.runs = (window.runs ?? 0) + 1; {LINES}")
    parts = follow(agent, first.text)
    assert len(parts) == 3 and "\n".join(parts) == WHOLE == first.data["result"]
    assert agent.value("runs") == 1
    assert agent("eval", LINES, "--full").text == WHOLE
    assert agent("eval", LINES, "--max-output", 99_999).text == WHOLE
    agent.attempt("--full", "screenshot").failed("validation-error", "after this command")


def test_a_secret_at_a_cut_is_masked_in_both_parts(agent, show):
    show("")
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    first = agent("eval", f"'.'.repeat(19980) + ',{token},' + '.'.repeat(100)")
    assert "".join(follow(agent, first.text)) == f"{'.' * 19980},[REDACTED],{'.' * 100}"


def test_each_step_of_a_batch_is_shortened_by_itself(agent, show):
    show("<p>Last</p>")
    reply = agent("batch", *[f'eval "{LINES}"'] * 3, "get text p")
    _, *steps, last = reply.text.split("\n\n")
    assert len(reply.text) < 41_000 and last.endswith("Last")
    assert ["\n".join(follow(agent, step)).partition("\n")[2] for step in steps] == [WHOLE] * 3


def test_more_refuses_what_it_does_not_have(hub, agent, show):
    show("")
    first = agent("eval", LINES)
    id = re.search(r"`more (\w+)", first.text)[1]
    agent.attempt("more", id, 4).failed("validation-error", "last part")
    hub.agent("other").attempt("more", id).failed("validation-error", "no result")
    Path(first.details["fullOutputPath"]).unlink()
    agent.attempt("more", id).failed("validation-error", "run its command again")
