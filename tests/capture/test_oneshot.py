import pytest
from PIL import Image

from pilothouse.protocol import orders
from tests.harness.waiting import eventually

TALL = "<body style='margin:0;height:1500px;background:red'>"
LATE = "setTimeout(() => { document.body.style.background = 'blue'; document.body.append('Ready') }"


@pytest.fixture(autouse=True)
def leaves_no_session(agent):
    yield
    assert not [name for name in agent("session", "list").data["sessions"] if "capture" in name]


def look(path):
    with Image.open(path) as image:
        return image.format, image.size, image.convert("RGB").getpixel((200, 200))


def test_sizes_and_formats(agent, show, site, tmp_path):
    own = show("<script>document.cookie = 'mine=1'</script>")
    url = site.page(f"{TALL}<script>alert('In the way')</script>")
    plain = agent("capture", url)
    assert look(plain.data["path"]) == ("PNG", (1280, 720), (255, 0, 0))
    assert plain.details["successCategory"] == "artifact-saved"
    agent("capture", url, tmp_path / "new/full.png", "--viewport", "400x300", "--full")
    assert look(tmp_path / "new/full.png")[1] == (400, 1500)
    agent("capture", url, tmp_path / "fine.jpg", "--quality", "100")
    coarse = agent("capture", url, "--format", "jpeg", "--quality", "0")
    assert look(tmp_path / "fine.jpg")[0] == look(coarse.data["path"])[0] == "JPEG"
    with Image.open(tmp_path / "fine.jpg") as fine, Image.open(coarse.data["path"]) as rough:
        assert max(fine.quantization[0]) < min(rough.quantization[0])
    assert not any("cookie" in hit.headers for hit in site.hits_on(url))
    assert agent("get", "url").data["url"] == own


@pytest.mark.parametrize("wait", [["--wait-text", "Ready"], ["--wait", "1500"]])
def test_waits(agent, site, wait):
    url = site.page(f"{TALL}<script>{LATE}, 600)</script>")
    assert look(agent("capture", url, *wait).data["path"])[2] == (0, 0, 255)


@pytest.mark.parametrize("wait", [["--wait-text", "Shop"], ["--wait", "1200"]])
def test_a_wait_outlasts_a_challenge_that_clears(agent, site, wait):
    shop = site.page(f"{TALL}Shop")
    check = f"Shop checks you<script>setTimeout(() => location = '{shop}', 600)</script>"
    saved = agent("capture", site.page(check, status=403), *wait)
    assert look(saved.data["path"])[2] == (255, 0, 0) and saved.data["url"] == shop
    stays = site.page("Shop refuses you", status=403)
    agent.attempt("capture", stays, *wait, "--wait", "200").failed("upstream-error", "403")


def test_failures_write_nothing(hub, agent, site, tmp_path):
    url, path = site.page("Here"), tmp_path / "no.png"
    for flags in (["--wait", "30001"], ["--viewport", "0x5"], ["--quality", "5"], ["--restore"]):
        agent.attempt("capture", url, path, *flags).failed("validation-error")
    agent.attempt("capture", "javascript:void(0)", path).failed("validation-error", "not a page")
    agent.attempt("capture", url, f"{hub.home.state_folder}/a.png").failed("policy-blocked")
    assert not site.hits
    missing = agent.attempt("capture", f"{site.origin}/none", path).failed("upstream-error", "404")
    assert "nextActions" not in missing.details
    agent.attempt("capture", url, path, "--wait-text", "No", "--wait", "200").failed("timeout")
    assert not path.exists()


def test_a_failed_picture_leaves_the_old_file(agent, show, tmp_path):
    url, path = show("<div style='height:70000px'>x"), tmp_path / "keep.jpg"
    path.write_text("precious")
    agent("set", "viewport", "100", "100")
    for args in (["capture", url, "--viewport", "100x100"], ["screenshot"]):
        agent.attempt(*args, path, "--full").failed("upstream-error", "65,500")
    agent.attempt("screenshot", path, "--full", "--annotate").failed("upstream-error", "65,500")
    for args in (["capture", url, path / "a" / "b.png"], ["record", "start", path / "b.mp4"]):
        agent.attempt(*args).failed("validation-error", f"{path} is a file")
    assert path.read_text() == "precious" and list(tmp_path.iterdir()) == [path]


def test_a_redirect_is_gated_and_then_captured(hub, agent, operator, site, other_site):
    url = site.redirect(other_site.page(TALL))
    hub.configure(f'[[policy.rules]]\norigin = "{other_site.origin}"\ndecision = "deny"\n')
    agent.attempt("capture", url).failed("policy-blocked", "was stopped")
    rule = f'[[policy.rules]]\norigin = "{other_site.origin}"\neffect = "navigate"\n'
    hub.configure(f'{rule}decision = "ask"\n')
    call = agent.begin("capture", url)
    operator.request()
    assert not other_site.hits
    operator.approve()
    assert look(call.result().ok().data["path"])[2] == (255, 0, 0)


def test_a_cancelled_capture(agent, operator, site):
    url = site.page("Here")
    call = agent.begin("capture", url, "--wait", "30000")
    eventually(lambda: site.hits_on(url))
    (name,) = [name for name in agent("session", "list").data["sessions"] if "capture" in name]
    operator.send(orders.CancelCall(session=name))
    call.result().failed("aborted")
