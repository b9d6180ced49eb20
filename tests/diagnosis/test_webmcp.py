TOOLS = """<script>
const offer = (name, execute) => document.modelContext.registerTool({
  name, description: `Does ${name}`, inputSchema: { type: "object" }, execute });
offer("add", ({ a, b }) => ({ sum: a + b, where: location.pathname }));
offer("throw", () => { throw new Error("no stock") });
offer("refuse", () => ({ isError: true }));
offer("hold", () => new Promise((resolve) => (window.release = resolve)));
</script>"""


def test_tools_are_listed_and_called(agent, site, tmp_path):
    assert "WebMCP" not in agent("open", site.page("Plain")).text
    assert agent("webmcp", "list").data["tools"] == []
    opened = agent("open", site.page(TOOLS))
    assert "WebMCP tools: add, " in opened.text and opened.action("list-page-tools")
    assert len(agent("webmcp", "list").data["tools"]) == 4
    [add] = agent("webmcp", "list", "add").data["tools"]
    assert (add["origin"], add["inputSchema"]) == (site.origin, {"type": "object"})
    called = agent("webmcp", "invoke", "add", "--params", '{"a": 1, "b": 2}').data
    assert (called["status"], called["output"]["sum"]) == ("completed", 3)
    (tmp_path / "in.json").write_bytes(b'\xef\xbb\xbf{"a": 4,\r\n"b": 5}\r\n')
    from_file = agent("webmcp", "invoke", "add", "--params", f"@{tmp_path}/in.json")
    assert from_file.data["output"]["sum"] == 9
    assert "no stock" in agent.attempt("webmcp", "invoke", "throw").error
    assert agent.attempt("webmcp", "invoke", "refuse").category == "upstream-error"
    assert agent.attempt("webmcp", "invoke", "absent").category == "validation-error"


def test_a_running_tool_is_awaited_cancelled_or_lost(agent, site):
    agent("open", site.page(TOOLS))
    slow = agent.attempt("webmcp", "invoke", "hold", "--timeout", 50)
    assert (slow.category, slow.data["status"]) == ("timeout", "pending")
    agent("wait", "--fn", "'release' in window")
    agent.value("release('done')")
    assert agent.call(slow.action("wait-for-tool")).ok().data["output"] == "done"
    assert "too late" in agent.call(slow.action("cancel-tool")).error
    id = agent("webmcp", "invoke", "hold", "--detach").data["invocationId"]
    assert agent("webmcp", "cancel", id).data["status"] == "canceled"
    assert agent.attempt("webmcp", "result", id).category == "aborted"
    id = agent("webmcp", "invoke", "hold", "--detach").data["invocationId"]
    agent("reload")
    assert "page has gone" in agent.attempt("webmcp", "result", id).error


def test_a_frames_tool_is_code_on_the_frames_origin(agent, site, other_site, rule):
    inner = other_site.page(TOOLS, "/inner")
    agent("open", site.page(f"{TOOLS}<iframe allow=tools src={inner}></iframe>"))
    assert "--frame" in agent.attempt("webmcp", "invoke", "add").error
    frame = agent("webmcp", "list", "add").data["tools"][1]["frameId"]
    call = ("webmcp", "invoke", "add", "--frame", frame)
    assert agent(*call).data["output"]["where"] == "/inner"
    rule("code", other_site.origin, "deny")
    assert agent.attempt(*call).category == "policy-blocked"
