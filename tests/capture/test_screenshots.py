import json

from tests.harness.pictures import RED, TALL, picture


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


def test_a_picture_that_a_pane_cuts_says_so(agent, show, site):
    long = "<div id=long style='height:2000px'>Text</div>"
    show(f"<h1>Mail</h1><main id=pane style='height:600px;overflow:auto'>{long}</main>")
    for subject in ("--full", "#pane", "#long"):
        saved = agent("screenshot", subject)
        assert saved.data["cutBy"] == {"pane": "<main#pane>", "hiddenPixels": 1400}
        assert "not the whole" in saved.text
    assert "cutBy" not in agent("screenshot", "h1").data
    show(f"<iframe width=900 height=500 src={site.page(long)}></iframe>")
    assert agent("screenshot", "--full").data["cutBy"]["pane"] == "the frame"
    show(f"{long}<textarea>{'line&#10;' * 40}</textarea>")
    assert "cutBy" not in agent("screenshot", "--full").data
