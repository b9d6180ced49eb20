from tests.harness.pictures import TALL, WHITE, picture


def test_diff_snapshot_against_the_last_one_and_against_files(agent, site, tmp_path):
    agent("open", site.page("<h1>Cart</h1><p>Empty</p><button>Add</button>"))
    first = agent.attempt("diff", "snapshot")
    assert first.category == "validation-error"
    text = agent.call(first.action("take-baseline")).text
    saved = {
        "plain.txt": text.encode(),
        "windows.txt": ("\ufeff\n" + text + " \n\n").replace("\n", "\r\n").encode(),
    }
    for name, content in saved.items():
        (tmp_path / name).write_bytes(content)
    agent("snapshot", outputPath=str(tmp_path / "data.json"))
    agent("snapshot", "-i")
    agent("reload")
    assert not agent("diff", "snapshot").data["changed"]
    agent.value("document.querySelector('button').textContent = 'Pay'")
    changes = agent("diff", "snapshot").data
    assert (changes["additions"], changes["removals"], changes["unchanged"]) == (1, 1, 1)
    assert '-- button "Add"\n+- button "Pay" [ref=e' in changes["diff"]
    agent("click", "@" + changes["diff"].rpartition("ref=")[2].strip("]"))
    for name in (*saved, "data.json"):
        changes = agent("diff", "snapshot", "-b", tmp_path / name).data
        assert (changes["additions"], changes["removals"], changes["unchanged"]) == (1, 1, 2), name
    (tmp_path / "wide.txt").write_text(text, "utf-16")
    (tmp_path / "other.json").write_text('{"compacted": true}')
    for name in ("wide.txt", "other.json", "absent.txt"):
        refusal = agent.attempt("diff", "snapshot", "-b", tmp_path / name)
        assert refusal.category == "validation-error"


def test_diff_screenshot_counts_and_marks_pixels(agent, site, tmp_path):
    base, marked = tmp_path / "base.png", tmp_path / "marks" / "diff.png"
    agent("open", site.page(TALL.replace("1500px", "0")))
    agent("screenshot", base)
    assert agent("diff", "screenshot", "-b", base).data["match"]
    agent.value("box.style.background = '#f50000'")
    assert agent("diff", "screenshot", "-b", base).data["match"]
    strict = agent("diff", "screenshot", "-b", base, "-t", "0", "-o", marked)
    assert (strict.data["match"], strict.data["differentPixels"]) == (False, 5000)
    marks = picture(strict, "diffPath")
    assert (marks.getpixel((9, 9)), marks.getpixel((200, 9))) == ((224, 17, 95), WHITE)
    taller = agent("diff", "screenshot", "-b", base, "--full").data
    assert not taller["match"]
    assert taller["dimensionMismatch"]["actual"] == {"width": 1280, "height": 2000}
    (tmp_path / "cut.png").write_bytes(base.read_bytes()[:200])
    for bad in (["-b", base, "-o", base], ["-b", tmp_path / "cut.png"], []):
        assert agent.attempt("diff", "screenshot", *bad).category == "validation-error"


def test_diff_url(agent, site):
    old, new = site.page("<h1>Old</h1><p>Same</p>"), site.page("<h1>New</h1><p>Same</p>")
    result = agent("diff", "url", old, new, "--screenshot")
    assert (result.data["diff"]["additions"], result.data["diff"]["identical"]) == (1, False)
    assert not result.data["screenshot"]["match"]
    assert result.details["artifactVerification"]["verified"]
    assert agent("diff", "url", old, new, "-s", "p").data["diff"]["identical"]
    assert "404" in agent.attempt("diff", "url", f"{site.origin}/no", new).error
