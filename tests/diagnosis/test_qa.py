import pytest

FAULTY = """<h1>Shop</h1><img src=/gone.png>
<script>console.error("no stock"); throw new Error("boom")</script>"""


def qa(agent, **fields):
    return agent.call({"qa": fields})


def test_a_sound_page_passes_whatever_came_before(agent, site, tmp_path):
    agent("open", site.page(FAULTY))
    site.page("", "/empty", status=204)
    url = site.page("""<h1>Shop</h1><img src=/favicon.ico><img src="/apple-touch-icon.png?v=2">
        <script>fetch("/empty").then(() => document.body.append("Ready"))</script>""")
    shot = tmp_path / "new" / "shop.png"
    result = qa(
        agent,
        url=url,
        attached=False,
        loadState="load",
        expectedText=["Shop", "Ready"],
        expectedSelector="h1",
        screenshotPath=str(shot),
    ).ok()
    verdict = result.details["qaPreset"]
    assert (verdict["passed"], verdict["failedChecks"]) == (True, [])
    assert len(verdict["warnings"]) == 2
    assert "favicon.ico" in result.text
    assert str(shot) in result.text
    assert result.details["artifactVerification"]["verified"]


def test_each_kind_of_fault_fails_unless_its_check_is_off(agent, site, tmp_path):
    url, shot = site.page(FAULTY), tmp_path / "shop.png"
    result = qa(agent, url=url, loadState="load", screenshotPath=str(shot))
    assert result.category == "qa-failure"
    error, said, request = result.details["qaPreset"]["failedChecks"]
    assert (error, said) == ("page error: Error: boom", "console error: no stock")
    assert request.endswith("/gone.png (image) 404")
    assert not shot.exists()
    assert "boom" in agent.call(result.action("inspect-page-errors")).text
    only_console = qa(agent, url=url, loadState="load", checkErrors=False, checkNetwork=False)
    assert only_console.details["qaPreset"]["failedChecks"] == [said]
    qa(agent, url=url, checkErrors=False, checkNetwork=False, checkConsole=False).ok()


def test_attached_needs_a_live_page_and_keeps_its_logs(agent, site):
    assert qa(agent, attached=True).category == "validation-error"
    url = site.page(FAULTY)
    agent("open", url)
    qa(agent, attached=True, expectedText="Shop").ok()
    checked = qa(agent, attached=True, checkErrors=True)
    assert checked.details["qaPreset"]["failedChecks"] == ["page error: Error: boom"]
    assert len(site.hits_on(url)) == 1
    fresh = agent.call({"qa": {"attached": True}, "sessionMode": "fresh"})
    assert fresh.category == "validation-error"


def test_hidden_text_and_error_pages_fail(agent, site):
    hidden = qa(agent, url=site.page("<p hidden>Paid</p>"), expectedText="Paid")
    assert hidden.category == "qa-failure"
    assert "Paid" in hidden.details["qaPreset"]["failedChecks"][0]
    broken = qa(agent, url=site.page("Oops", status=500))
    assert broken.category == "qa-failure"
    assert "500" in broken.details["qaPreset"]["summary"]


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"url": "about:blank", "attached": True},
        {"url": " "},
        {"url": "about:blank", "expectedSelector": "404"},
        {"url": "about:blank", "checkAll": True},
    ],
)
def test_bad_input_is_refused(agent, fields):
    assert qa(agent, **fields).category == "validation-error"
