"""What a person types stays out of everything that these verbs keep, write or return."""

import json
from pathlib import Path
from urllib.parse import quote

from pilothouse.protocol import orders
from tests.harness.waiting import eventually

PASSWORD, CODE, CARD = "zq&x@v7w", "481516", "4000056655665556"
FORM = """<title>Pay</title><style>input { caret-color: transparent; outline: 0 }</style>
<form><input type=password name=pw autofocus><input name=otp autocomplete=one-time-code>
<input name=card autocomplete=cc-number></form><p id=echo></p><script>
const form = document.forms[0];
onkeydown = ({ key }) => {
  console.log("stroke", key); performance.mark("stroke " + key); fetch("/stroke?k=" + key);
  throw new Error("stroke " + key);
};
function report() {
  const fields = new FormData(form), query = String(new URLSearchParams(fields));
  const json = JSON.stringify(Object.fromEntries(fields));
  console.log("sent", json, query); performance.mark(query);
  reportError(new Error(json));
  return Promise.all([query, json, fields].map(
    (body) => fetch("/echo?" + query, { method: "POST", body }).then((reply) => reply.text())));
}
</script>"""


def type_secrets(agent, operator):
    operator.send(orders.TakeHelm(session=agent.session))
    operator.press(agent.session, *PASSWORD, "Tab", *CODE, "Tab", *CARD)


def give_back(agent, operator):
    operator.send(orders.ReturnHelm(session=agent.session))


def file_of(result):
    return Path(result.data["path"]).read_text()


def test_nothing_that_was_running_hears_the_keys_and_later_copies_are_masked(agent, site, operator):
    site.page(lambda hit: hit.body, "/echo")
    agent("open", site.page(FORM))
    agent("network", "route", "/stroke", "--abort")
    agent("network", "har", "start")
    agent("profiler", "start")
    type_secrets(agent, operator)
    # The route stood aside, so every key reached the site.
    eventually(lambda: len(site.hits_on("/stroke")) == len(PASSWORD + CODE + CARD) + 2)
    give_back(agent, operator)
    profile = agent("profiler", "stop")
    assert "a person took the helm" in profile.text
    assert "keydown" not in file_of(profile)
    agent("trace", "start")
    agent.value("report().then(() => 0)")
    logs = [agent("console"), agent("errors"), agent("network", "requests")]
    assert all("while a person had the helm" in each.text for each in logs)
    ids = [each["requestId"] for each in logs[2].data["requests"]]
    assert ids == ["r1", "r2", "r3", "r4"]  # a gap would count the keys
    outputs = [
        *map(json.dumps, logs),
        *(json.dumps(agent("network", "request", id)) for id in ids[1:]),
        json.dumps(agent.attempt("diagnose")),
        file_of(agent("network", "har", "stop")),
        file_of(agent("trace", "stop")),
    ]
    for output in outputs:
        assert "REDACTED" in output
        for secret in (PASSWORD, quote(PASSWORD), f"={CODE}", f'"{CODE}', f"n{CODE}", CARD):
            assert secret not in output
        assert "stroke" not in output


def test_pictures_and_pdfs_do_not_depend_on_what_was_typed(agent, site, operator, tmp_path):
    def picture():
        return Path(agent("screenshot").data["path"]).read_bytes()

    agent("open", site.page(FORM))
    type_secrets(agent, operator)
    give_back(agent, operator)
    agent.value("document.title = echo.textContent = 'Card ' + form.card.value; 0")
    typed = picture()
    agent("pdf", tmp_path / "page.pdf")
    assert b"(Card [REDACTED])" in (tmp_path / "page.pdf").read_bytes()
    restored = "[echo.textContent.length, getComputedStyle(form.card).webkitTextSecurity]"
    assert agent.value(restored) == [len("Card " + CARD), "none"]
    agent.value("""echo.textContent = "Card [REDACTED]";
        form.otp.value = "0".repeat(6); form.card.value = "1".repeat(16); 0""")
    assert picture() == typed


def test_a_running_page_tool_is_cancelled(agent, site, operator):
    tool = """<script>document.modelContext.registerTool({ name: "listen", description: "Waits",
        execute: () => new Promise((done) => (onkeydown = ({ key }) => done(key))) })</script>"""
    agent("open", site.page(tool))
    id = agent("webmcp", "invoke", "listen", "--detach").data["invocationId"]
    operator.send(orders.TakeHelm(session=agent.session))
    operator.press(agent.session, "z")
    give_back(agent, operator)
    result = agent.attempt("webmcp", "result", id)
    assert result.category == "aborted"
    assert "output" not in result.data
