"""What the replies to text entry say. Cases that only succeed or fail are in traps/text.toml."""


def test_a_field_that_was_not_left_says_so(agent, show):
    show("<input id=cell><input id=other><script>cell.focus()</script>")
    assert "was not left" in agent("fill", "#cell", "7").text
    assert "was not left" not in agent("fill", "#other", "7").text


def test_a_terminal_on_a_canvas_is_not_checked_and_runs_no_filled_line(agent, show):
    show("""<div><textarea aria-label=Terminal style="opacity:0"></textarea><canvas></canvas></div>
    <script>keys = ""; onkeydown = (event) => ((keys += event.key), false)</script>""")
    agent.attempt("fill", "canvas", "rm\n").failed("upstream-error", "would run")
    assert "not checked" in agent("type", "canvas", "ls\n").text
    assert agent.value("keys") == "lsEnter"


def test_pasting_into_an_editor_leaves_the_clipboard_alone(agent, show):
    show("""<div id=e contenteditable>Old</div><script>
    e.onpaste = (event) => ((e.innerText = event.clipboardData.getData("text/plain")), false)
    </script>""")
    agent("clipboard", "write", "kept")
    agent("fill", "#e", "One\nTwo")
    assert agent.value("e.innerText") == "One\nTwo"
    assert agent("clipboard", "read").data["text"] == "kept"


def test_text_that_cannot_be_put_back_is_quoted(agent, show):
    show("""<input id=f value=Mine oninput="value = 'Theirs'">""")
    agent.attempt("fill", "#f", "New").failed("upstream-error", "Before, it held 'Mine'")


def test_a_password_typed_into_its_wrapper_is_masked(agent, show):
    show("<p id=p><input type=password></p>")
    assert "tr0ub4dor" not in str(agent("type", "#p", "tr0ub4dor"))
