"""What a call's arguments may hold, and what the journal keeps of them."""

import json
import random
import shlex

import pytest

from pilothouse.pipeline.words import split_words
from pilothouse.protocol import orders
from pilothouse.protocol.client import one_call as client
from pilothouse.protocol.client.hub_process import connect


def test_a_mask_is_refused_as_a_url_or_as_text(agent, show, site):
    url = show("<input value=kept><p>[REDACTED]</p>")
    hits = len(site.hits)
    masks = ["[REDACTED]", "%5BREDACTED%5D", "%5bREDACTED%5d", "%255BREDACTED%255D", "[%52EDACTED]"]
    for mask in masks:
        for verb in ("open", "read", "pushstate", "tab new"):
            agent.attempt(*verb.split(), f"{url}?code={mask}").failed("validation-error", "ref")
    for words in ("fill input", "keyboard type", "find first input fill", "storage local set a"):
        agent.attempt(*words.split(), "a [REDACTED]").failed("validation-error", "mask")
    agent.attempt("batch", "fill input x", f"open {url}/[REDACTED]").failed("validation-error")
    job = {"steps": [{"action": "fill", "selector": "input", "text": "[REDACTED]"}]}
    agent.call({"job": job}).failed("validation-error", "mask")
    script = f"return (await browser({{args: ['open', '{url}?a=[REDACTED]']}})).text"
    assert "holds a mask" in agent.call({"script": script}).text
    assert agent("get", "value", "input").text == "kept"
    assert all(hit.path == "/favicon.ico" for hit in site.hits[hits:])
    agent("wait", "--text", "[REDACTED]")
    agent("fill", "input", "[redacted] by the court")


def test_an_answer_reaches_the_agent_and_not_the_journal(hub, agent, operator, show):
    def answered(text, *words):
        call = agent.begin(*words)
        operator.send(orders.Answer(request=operator.request().id, text=text))
        assert text in call.result().ok().text

    url = show("<input>")
    answered("it's tulip&Heron", "ask", "What is your password?")
    answered("The code is 482913.\nThen marmalade", "batch", "ask Code?")
    answered("Q7", "ask", "Which seat?")
    answered("Premium", "ask", "Which plan?", "--choice", "Premium")
    for text in ("it's tulip&Heron", "482913"):
        agent("fill", "input", text)
        assert agent("get", "value", "input").text == text
    agent("fill", "input", "marmalade")
    agent("fill", "input", "Q7")
    agent("open", f"{url}?q=it%27s+tulip%26Heron")
    rows = hub.journal("--agent", agent.name)
    kept = json.dumps([[row["summary"], row["detail"]] for row in rows])
    assert not [word for word in ("tulip", "482913", "marmalade", "Q7") if word in kept]
    assert [row["outcome"] for row in rows if row["detail"].startswith("Premium")] == [
        "ok",
        "answered",
    ]


HOSTILE = "a=%3D" * 400_000


@pytest.mark.parametrize(
    "args",
    [["get", "attr", "p", HOSTILE], ["batch", f"get attr p '{HOSTILE}'"]],
    ids=["command", "batch"],
)
def test_others_are_served_during_a_huge_argument(hub, agent, show, args):
    show("<p>Words")
    other = hub.agent("other")
    other("version")
    body = client.encode_request({"args": args}, agent.name)
    with connect(hub.home) as connection:
        connection.sendall(
            b"POST /call HTTP/1.0\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
        )
        for _ in range(20):
            other("version")
        connection.setblocking(False)
        assert b'"reply"' not in connection.recv(1 << 16)
        connection.setblocking(True)
        reply = json.loads(connection.makefile("rb").readlines()[-1])["reply"]
    assert reply["details"]["args"][-1].count("a=%3D") == 400_000


def test_too_many_words_are_refused(agent):
    for args in (["fill", "a", *"b" * 20_000], ["batch", "fill a" + " b" * 20_000]):
        agent.call({"args": args}).failed("validation-error", "20,000 words")


def test_a_batch_row_is_split_as_a_shell_would():
    def outcome(split, text):
        try:
            return list(split(text))
        except ValueError as problem:
            return str(problem)

    chance = random.Random(12)
    for _ in range(20_000):
        text = "".join(chance.choices("ab \t\n\r'\"\\#$é\xa0", k=chance.randrange(12)))
        assert outcome(split_words, text) == outcome(shlex.split, text), text
