import json

from PIL import Image

RED, WHITE = (255, 0, 0), (255, 255, 255)
TALL = """<body style="margin:0;height:2000px">
<div id=box style="position:absolute;top:1500px;width:100px;height:50px;background:red"></div>"""


def picture(result, key="path"):
    with Image.open(result.data[key]) as image:
        image.load()
        return image


def test_screenshots_of_the_viewport_the_page_and_an_element(agent, site, tmp_path):
    agent("open", site.page(TALL))
    assert picture(agent("screenshot")).size == (1280, 720)
    full = picture(agent("screenshot", "--full", tmp_path / "full.png"))
    assert (full.size, full.getpixel((50, 1520))) == ((1280, 2000), RED)
    box = agent("screenshot", "#box", tmp_path / "box.JPG")
    assert (picture(box).size, picture(box).format) == ((100, 50), "JPEG")
    assert box.details["artifacts"][0]["mediaType"] == "image/jpeg"
    named = agent("screenshot", "--screenshot-dir", tmp_path / "d", "--screenshot-format", "jpeg")
    assert [str(each) for each in (tmp_path / "d").glob("*.jpg")] == [named.data["path"]]
    for bad in (
        [tmp_path / "a.webp"],
        [tmp_path / "a.png", "--screenshot-format", "jpeg"],
        ["#box", "--full"],
    ):
        assert agent.attempt("screenshot", *bad).category == "validation-error"


def test_if_changed_skips_a_page_that_looks_the_same(agent, site):
    agent("open", site.page(TALL.replace("1500px", "0")))
    assert agent("screenshot", "--if-changed").data["changed"]
    same = agent("screenshot", "--if-changed")
    assert not same.data["changed"]
    assert "artifacts" not in same.details
    agent.value("box.remove()")
    assert not agent("screenshot", "--threshold", "0.1").data["changed"]
    assert agent("screenshot", "--if-changed").data["pixelChangeRatio"] == 5000 / (1280 * 720)


def test_annotations_mark_controls_with_refs_that_work(agent, site):
    def button(name, top):
        place = f"position:absolute;left:20px;top:{top}px;width:80px;height:30px"
        return f"<button style='{place}' onclick='this.append(1)'>{name}</button>"

    frame = f"""<iframe src={site.page(button("Inner", 40))}
        style="position:absolute;left:300px;top:100px;border:5px solid;padding:3px"></iframe>"""
    agent("open", site.page(TALL + button("Near", 100) + button("Far", 1800) + frame))
    agent.value("scrollTo(0, 50)")

    def corners(result):
        found = result.data["annotations"]
        return {each["name"]: (each["box"]["x"], each["box"]["y"]) for each in found}

    seen = agent("screenshot", "--annotate")
    assert corners(seen) == {"Near": (20, 50), "Inner": (328, 98)}
    assert picture(seen).getpixel((328, 110)) == (224, 17, 95)
    whole = agent("screenshot", "--annotate", "--full")
    assert corners(whole) == {"Near": (20, 100), "Far": (20, 1800), "Inner": (328, 148)}
    near = seen.data["annotations"][0]
    assert f'[{near["number"]}] @{near["ref"]} button "Near"' in seen.text
    agent("click", "@" + near["ref"])
    assert "Near1" in agent("get", "text", "body").text


def test_highlight_outlines_a_visible_element(agent, site):
    agent("open", site.page(TALL + "<p hidden>Unseen</p>"))
    rows = [["highlight", "#box"], ["eval", "[getComputedStyle(box).outlineWidth, scrollY > 0]"]]
    lit, seen = agent("batch", stdin=json.dumps(rows)).data
    assert (lit["result"], seen["result"]["result"]) == ({"highlighted": "#box"}, ["3px", True])
    assert "not visible" in agent.attempt("highlight", "p").error


def test_pdf(agent, site, tmp_path):
    agent("open", site.page("<title>Invoice 7</title>Due"))
    [artifact] = agent("pdf", tmp_path / "out" / "a.pdf").details["artifacts"]
    assert (artifact["kind"], artifact["mediaType"]) == ("pdf", "application/pdf")
    assert b"Invoice 7" in (tmp_path / "out" / "a.pdf").read_bytes()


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
    assert '-- button "Add"\n+- button "Pay"' in changes["diff"]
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
