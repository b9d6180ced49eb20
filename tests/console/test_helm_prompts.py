"""The helm stands in for the browser's own windows, and for its clipboard."""

import base64
import hashlib
import random
import shlex
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import parse_http_list, parse_keqv_list

import pytest
from textual import events

from pilothouse.browser.live.http_sign_in import read_challenge
from pilothouse_tui.features.helm.paths import complete, escape, paths_in, split_words
from tests.harness.console import GIVE_BACK
from tests.harness.site import in_background

LOG = "<p id=log></p><script>say = (text) => log.append(`<${text}>`)</script>"
UPLOAD = f"""{LOG}<button onclick="pick.click()"
  onkeydown="event.key == 'z' && say('z')">Attach</button>
<input id=pick type=file hidden multiple accept=.txt oncancel="say('cancel')" onchange="
  Promise.all([...files].map(async (f) => `${{f.name}} ${{(await f.text()).length}}`)).then(say)">
<label>Folder<input type=file webkitdirectory hidden oncancel="say('none')"></label>"""
FIELDS = f"""{LOG}<form onchange="say(event.target.value)">
<p><label>Due <input type=date max=2040-01-01 autofocus></label>
<p><input type=time><p><input type=color id=ink><p><input list=ports aria-label=Port>
<datalist id=ports><option>Bergen<option>Oslo<option>Osaka</datalist>
<p><select><option>None<optgroup label=Mine><option>Savings</optgroup>
<optgroup label=Closed disabled><option>Old</optgroup><option>{"long " * 40}</select>
<p><button type=button onclick="day.showPicker()">Calendar</button><input type=month id=day>
<input aria-label=Last></form>"""
PASSWORD = "tide-table-4471"


async def test_files_are_chosen_by_path(console, site, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (papers := tmp_path / "my papers").mkdir()
    for name, size in (("one.txt", 3), ("other's.txt", 600_000), ("old.png", 1), ("x.txt", 21e6)):
        (papers / name).write_bytes(b"a" * int(size))
    frame = console.page(UPLOAD).replace(site.origin, site.cross_site)
    await console.open(f"<iframe src='{frame}' width=900 height=400></iframe>")
    await console.take_helm()
    await console.click_on("Folder")
    await console.sees("a whole folder")
    await console.press("escape")
    await console.sees("<none>")
    await console.click_on("Attach")
    await console.sees("one file or several: .txt")
    # No key waits for the prompt to close or to open again.
    console.burst("escape", "enter", *"~/my p", "tab", "o", "tab")
    await console.sees("<cancel>", "one.txt", "other's.txt")
    assert "old.png" not in console.text
    for name, problem in (("z", "no such file"), ("x.txt", "20 MB"), ("old.png", "not take old")):
        console.burst("ctrl+w" if name != "z" else "backspace", *name, "enter")
        await console.sees(problem)
    dragged = events.Paste(" " + shlex.quote(str(papers / "other's.txt")))
    console.burst("ctrl+w", *"on", "tab", dragged, "enter", "z")
    await console.sees("<one.txt 3,other's.txt 600000>", "<z>")
    assert console.text.count("<z>") == 1
    await console.press(GIVE_BACK)
    assert "papers" not in (await console.call("snapshot")).text + str(console.hub.journal())


async def test_dates_colours_suggestions_and_groups(console):
    await console.open(FIELDS)
    await console.take_helm()
    console.burst("space", *"2041-02-03", "enter")
    await console.sees("Due", "up to 2040-01-01", "or earlier")
    console.burst("ctrl+u", *"2031-02-30", "enter")
    await console.sees("That is not a date")
    console.burst("ctrl+u", *"2031-2-3", "enter", events.Paste("12/24/2032"))
    await console.sees("<2031-02-03><2032-12-24>")
    console.burst(*["tab"] * 4, *"0230p", *["tab"] * 2, "enter", *"teal", "enter")
    console.burst("tab", "down", *"os", "tab", "tab", "enter")
    await console.sees("<14:30><#008080><Osaka>")
    console.burst("tab", "space")
    await console.sees("Mine", "  Savings", "Closed", "…")
    await console.click_on("Mine")
    await console.click_on("Old")
    await console.click_on("Savings")
    await console.sees("<Savings>")
    await console.click_on("Calendar")
    await console.sees("YYYY-MM.")
    console.burst(*"2033-7", "enter", *["tab"] * 4, *"end", "tab")
    await console.sees("<2033-07><end>")
    await console.press(GIVE_BACK)
    assert "2032" not in (await console.call("get", "value", "[type=date]")).text


async def test_text_is_copied_to_the_operator_alone(console, open_console, site):
    frame = console.page(
        "<p id=host><script>host.attachShadow({mode:'open'}).append('Shadowed')</script>"
    )
    await console.open(
        f"""{LOG}<input value='first words' autofocus><input type=password value=hunter2222>
        <button onclick="setTimeout(() => navigator.clipboard.writeText('key\\x1b[2J-7'), 50)"
        >Key</button>
        <iframe src='{frame.replace(site.origin, site.cross_site)}'></iframe>
        <script>onkeyup = (event) => {{ if (event.key == 'c') say('c') }}</script>"""
    )
    other = await open_console()
    await console.take_helm()
    await console.sees("first words")
    console.burst("ctrl+c", "end", *["shift+left"] * 5, "ctrl+x", "home", "ctrl+v")
    await console.sees("<c>", "Sent 5 characters", "wordsfirst")
    assert console.app.clipboard == "words"
    console.burst("tab", "ctrl+a", "ctrl+c")
    await console.sees("Nothing was copied")
    console.burst("tab", "enter")
    await console.sees("The page copied text")
    assert console.app.clipboard == "key[2J-7"
    await console.click_on("Shadowed", times=2)
    console.burst("ctrl+c", GIVE_BACK)
    await console.until(lambda: console.app.clipboard == "Shadowed")
    assert not other.app.clipboard
    console.hub.configure("[policy]\npreset = 'open'\n")
    assert "Shadowed" not in (await console.call("clipboard", "read")).text


async def test_a_prompt_outlasts_its_page_while_it_is_being_typed_into(console, site):
    after = console.page("<input autofocus oninput='document.title = `Leaked`'>Next page")
    wait = f"setInterval(async () => (await fetch('/go')).ok && location.assign('{after}'), 50)"
    await console.open(f"<input type=date autofocus><script>{wait}</script>")
    await console.take_helm()
    console.burst("space", *"2031")
    await console.sees("Date 2031")
    site.page("", "/go")
    await console.sees("Next page", "no longer asks")
    console.burst(*"-12", "enter", "escape", GIVE_BACK)
    assert "Leaked" not in (await console.call("get", "title")).text


@pytest.fixture
def guarded():
    """Serve /basic, /digest and /api behind a sign-in, and an open page that calls /api."""

    def is_valid(path, header):
        if path != "/digest":
            return header == "Basic " + base64.b64encode(f"ada:{PASSWORD}".encode()).decode()
        given = parse_keqv_list(
            parse_http_list(header.removeprefix("Digest ")) if "," in header else []
        )
        one, two = (
            hashlib.md5(each.encode()).hexdigest()
            for each in (f"ada:Chart room:{PASSWORD}", "GET:/digest")
        )
        return given.get("response") == hashlib.md5(f"{one}:n:{two}".encode()).hexdigest()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            header = self.headers.get("Authorization", "")
            is_open = self.path == "/" or is_valid(self.path, header)
            self.send_response(200 if is_open else 401)
            scheme = 'Digest nonce="n",' if self.path == "/digest" else "Basic"
            self.send_header("WWW-Authenticate", f'{scheme} realm="Chart room"')
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            ask = "fetch('/api/').then((it) => this.after(`Got ${it.status}`))"
            page = f'Inside {self.path} <button onclick="{ask}">Call</button> {header[:60]}'
            page += """<input type=password aria-label=Pin oninput="document.title = value.length;
                value.length == 3 && fetch('/api/')">"""
            self.wfile.write(page.encode() if is_open else b"Keep out")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, in_background(server):
        yield f"http://127.0.0.1:{server.server_port}"


async def test_an_http_sign_in_lasts_and_stays_private(console, guarded, site, tmp_path):
    console.hub.configure("[policy]\npreset = 'open'\n")
    assert not (await console.start("open", f"{guarded}/basic"))["success"]
    call = console.start("handoff", "Please sign in")
    await console.sees("Please sign in", "Take the helm")
    console.burst("t", *"ada", "tab", *"wrong-one", "enter")
    await console.sees(guarded, "Chart room", "did not accept")
    console.burst(*PASSWORD)
    await console.sees("•" * len(PASSWORD))
    console.burst("enter", "f10")
    told = (await call).ok().text

    await console.call("network", "har", "start")
    told += (await console.call("reload")).text + (await console.call("get", "text", "body")).text
    assert "Inside /basic" in told
    last = (await console.call("network", "requests"))["data"]["requests"][-1]
    told += str(await console.call("network", "request", last["requestId"]))
    await console.call("network", "har", "stop", str(har := tmp_path / "sent.har"))
    told += har.read_text() + str(console.hub.journal())
    assert "uthorization" in har.read_text()
    assert PASSWORD not in told
    assert base64.b64encode(f"ada:{PASSWORD}".encode()).decode() not in told
    challenge = {"WWW-Authenticate": 'Basic realm="Chart room"'}
    await console.start("open", site.page("No", status=401, headers=challenge))
    assert not any("authorization" in hit.headers for hit in site.hits)


async def test_a_sign_in_met_at_the_helm_can_be_cancelled_or_answered(console, guarded):
    await console.call("open", f"{guarded}/")
    await console.sees("Inside /")
    await console.take_helm()
    await console.click_on("Call")
    await console.sees("Got 401", "Chart room")
    console.burst(*"ada", "enter", *PASSWORD, "enter")
    await console.until(lambda: "Chart room" not in console.text)
    await console.click_on("Call")
    await console.sees("Got 200")
    console.burst("f2", *f"{guarded}/digest", "enter")
    await console.sees("Chart room")
    await console.press("escape")
    await console.until(lambda: "Chart room" not in console.text)
    await console.press("f5")
    await console.sees("Chart room")
    console.burst(*"ada", "tab", *PASSWORD, "enter")
    await console.sees("Inside /digest")


async def test_a_handoff_is_done_only_once_the_page_has_the_answer(console, guarded, tmp_path):
    (paper := tmp_path / "paper.txt").write_text("abc")
    date = console.page("<input type=date autofocus>")
    await console.open(UPLOAD.replace("<button", "<button autofocus"))
    call = console.start("handoff", "Please fill it in")
    await console.sees("Please fill it in")

    async def stays_open(why, *keys):
        console.app.clear_notifications()
        console.burst(*keys)
        await console.sees("Not done", why)
        await console.until(lambda: not console.app.hub.session("main").helm)
        assert console.app.hub.handoff("main")

    await console.take_helm()
    await stays_open("/none", "space", *"/none", "enter", "f10")
    await console.take_helm()
    console.burst("f2", *date, "enter")
    await console.until(lambda: "Attach" not in console.text and "yyyy" in console.text)
    await stays_open("you typed", "space", *"2033-03-05", "ctrl+o")
    await console.take_helm()
    console.burst("f2", *f"{guarded}/basic", "enter")
    await console.sees("Chart room")
    await stays_open("The site", *"ada", "tab", *"wrong-one", "enter", "f10")

    await console.take_helm()
    await console.sees("Chart room")
    console.burst(
        "escape", "f2", *console.page(UPLOAD.replace("<button", "<button autofocus")), "enter"
    )
    await console.sees("Attach")
    console.burst("space", events.Paste(str(paper)), "enter", "f10")
    (await call).ok()
    await console.sees("<paper.txt 3>")


async def test_a_scripts_sign_in_takes_no_keys_from_a_field(console, guarded):
    await console.call("open", f"{guarded}/")
    await console.sees("Inside /")
    await console.take_helm()
    console.burst("tab", "tab", *"pin")
    await console.sees("The site asks you to sign in")
    console.burst(*"-rest-55")
    await console.sees("•" * 11)
    assert "rest" not in console.text
    console.burst("shift+f2", *"ada", "tab", *PASSWORD, "enter")
    await console.until(lambda: not console.app.screen.takeover.info.sign_in)
    await console.click_on("Call")
    await console.sees("Got 200")


async def test_keys_behind_an_address_or_a_closing_popup_are_counted(console):
    popup = console.page("<form onsubmit='window.close(); return false'>Pop <input autofocus>")
    opener = (
        f"""Opener <input autofocus onkeydown="event.key == 'Enter' && window.open('{popup}')">"""
    )
    await console.open("Start <input autofocus>")
    await console.take_helm()
    console.burst("f2", *console.page(opener), "enter", *"early")
    await console.sees("Opener", "5 keys did not reach")
    console.burst("enter")
    await console.sees("Pop ")
    console.burst("enter", *"x" * 60)
    await console.sees("Opener", "its tab has closed")
    console.burst(*"later")
    await console.sees("later")


def test_paths_and_challenges_are_read_however_they_are_written(tmp_path):
    chance = random.Random(18)
    for _ in range(300):
        names = ["".join(chance.choices("ab '\"\\é$\t", k=chance.randint(1, 6))) for _ in range(3)]
        for write in (escape, shlex.quote):
            assert split_words(" ".join(map(write, names))) == names
        noise = "".join(chance.choices([*"a '\"\\/~*\n\0=,", "file://[", "Basic", "realm"], k=9))
        paths_in(f"{tmp_path}/{noise}".replace(" ", " ./").replace("\n", "\n./"))
        complete(f"{tmp_path}/{noise}".replace(" ", " ./").replace("\n", "\n./"), bool)
        read_challenge(noise)
    (file := tmp_path / "a b.txt").touch()
    for line in (str(file), file.as_uri(), f'"{file}" ', f"{tmp_path}/*.txt"):
        assert paths_in(line) == [str(file)]
    (folder := tmp_path / "Scans [2031]").mkdir()
    (scan := folder / "a.txt").touch()
    for line in (f"{folder}/*.txt", f"{escape(str(folder))}/*.txt"):
        assert paths_in(line) == [str(scan)]
    assert read_challenge('Bearer error="a, Basic x"') is None
    assert read_challenge('Basic realm=x\nDigest nonce="1", realm="a \\"b"') == ("digest", 'a "b')
