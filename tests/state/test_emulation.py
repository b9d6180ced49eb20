import base64

from PIL import Image

from tests.harness.servers import answering

PAGE = """<!doctype html><meta name=viewport content="width=device-width"><body style="margin: 0">
<div style="height: 2000px"></div>
<p style="margin: 0; width: 50px; height: 20px; background: red">"""
SCREEN = "[innerWidth, innerHeight, devicePixelRatio, navigator.maxTouchPoints > 0]"


def test_screens_hold_for_new_tabs_and_through_screenshots(agent, site, tmp_path):
    def picture(*words):
        agent("screenshot", *words, tmp_path / "picture.png")
        with Image.open(tmp_path / "picture.png") as image:
            return image.convert("RGB")

    url = site.page(PAGE)
    agent("--user-agent", "Own/1", "open", url)
    sized = agent("set", "viewport", "500", "400", "2").data
    assert sized == {"width": 500, "height": 400, "deviceScaleFactor": 2, "mobile": False}
    assert (picture().size, picture("--full").size) == ((1000, 800), (1000, 4040))
    assert picture("--annotate").size == (500, 400)
    assert picture("p").getcolors() == [(100 * 40, (255, 0, 0))]
    assert agent.value(SCREEN) == [500, 400, 2, False]

    assert agent("set", "device", "iphone", "12").data["device"] == "iPhone 12"
    agent("tab", "new", url)
    assert agent.value(SCREEN) == [390, 844, 3, True]
    assert "iPhone" in site.hits_on(url)[-1].headers["user-agent"]
    agent("set", "viewport", "390", "844")
    agent("reload")
    assert agent.value(SCREEN) == [390, 844, 1, False]
    assert site.hits_on(url)[-1].headers["user-agent"] == "Own/1"

    for name in ("iPad", "iPad Pro", "Galaxy S25", "Pixel 9 landscape"):
        assert agent("set", "device", name).data["width"] == agent.value("screen.width")
    agent.attempt("set", "device", "iFone 15").failed("validation-error", "iPhone 15")
    agent.attempt("set", "viewport", "0", "400").failed("validation-error", "WIDTH")


def test_position_media_and_offline(agent, site):
    url = site.page("Hello")
    media = "['color-scheme:dark', 'reduced-motion'].map(m => matchMedia(`(prefers-${m})`).matches)"
    agent("--color-scheme", "dark", "open", url)
    assert agent.value(media) == [True, False]
    agent("set", "media", "light", "reduced-motion")
    agent("set", "geo", "48.85", "-2.35")
    agent("tab", "new", url)
    assert agent.value(media) == [False, True]
    where = "new Promise(r => navigator.geolocation.getCurrentPosition(p => r(p.coords.longitude)))"
    assert agent.value(where) == -2.35
    agent.attempt("set", "geo", "91", "0").failed("validation-error", "LATITUDE")
    agent.attempt("set", "media", "dark", "light").failed("validation-error", "one of")

    agent("set", "offline")
    agent.attempt("open", url).failed("upstream-error", "offline")
    agent("set", "offline", "off")
    agent("open", url)


def test_a_dialog_in_another_tab_is_named_as_the_obstacle(agent, show, tmp_path):
    show("<button onclick='confirm(1)'>Ask</button>")
    agent("click", "button")
    agent("tab", "new")
    path = tmp_path / "state.json"
    for words in (["set", "media", "dark"], ["set", "headers", "{}"], ["state", "save", path]):
        refusal = agent.attempt(*words).failed("upstream-error", "t1 is blocked by a dialog")
    agent.call(refusal.action("switch-to-dialog")).ok()
    agent("dialog", "dismiss")
    agent("set", "media", "dark")


def test_headers_and_http_credentials(agent, site, secret):
    url = site.page("Hello")
    agent("set", "headers", '{"X-Team": "blue", "X-Count": 2}')
    agent("open", url)
    agent("set", "headers", "{}")
    agent("reload")
    sent = [(hit.headers.get("x-team"), hit.headers.get("x-count")) for hit in site.hits_on(url)]
    assert sent == [("blue", "2"), (None, None)]
    for bad in ('{"X A": "b"}', '{"Host": "b"}', f'{{"A": "{secret}\\nB: c"}}', '{"A": []}', "[]"):
        assert secret not in str(agent.attempt("set", "headers", bad).failed("validation-error"))

    def guard(request):
        expected = "Basic " + base64.b64encode(f"ada:{secret}".encode()).decode()
        status = 200 if request.headers["Authorization"] == expected else 401
        return status, {"WWW-Authenticate": "Basic"}, "Inside"

    with answering(guard) as port:
        agent.attempt("open", f"127.0.0.1:{port}").failed("upstream-error", "401")
        agent("set", "credentials", "ada", secret)
        agent("open", f"127.0.0.1:{port}")
