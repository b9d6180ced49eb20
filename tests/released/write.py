"""Has a release write every stored format, and keeps the result in a folder beside this file.

Run it in a checkout of that release: `PYTHONPATH=$PWD .venv/bin/python PATH/TO/write.py`.
`replies.json` has what the release said of its records. All the secrets are dummies.
"""

import asyncio
import json
import os
import shutil
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import psutil

from pilothouse import __version__
from pilothouse.protocol import orders
from pilothouse_tui.app import Console
from pilothouse_tui.demo.screen_reader import screen_text, sees, until
from tests.harness.hub import Hub
from tests.harness.model import Model, browser, finish
from tests.harness.operator import operating
from tests.harness.site import serving
from tests.harness.videos import painted
from tests.harness.waiting import eventually

FOLDER = Path("/tmp/pilothouse-released")  # what is stored names it, so it is the same for everyone
SHOP = "http://shop.test"  # reached through `--proxy`, so that no stored origin has a port
RULES = """rules = [
    {effect = "navigate", origin = "barred.test", decision = "deny"},
    {effect = "credentials", decision = "allow"},
    {effect = "launch", decision = "allow"},
    {effect = "fetch", decision = "allow"},
    {effect = "files", session = "file", decision = "allow"},
]
"""
CONTRACT = """format = 1
hosts = ["shop.test"]

[intents.cart.empty]
roles = ["button"]
names = ["empty( the)? cart"]
"""
THEME = 'format = 1\nbackground = "#f4ecd8"\nsurface = "#eadfc4"\n'
SIGN_IN = """<script>
  const tag = location.search.slice(1);
  document.cookie = `visit=${tag}-visit`;
  document.cookie = `member=${tag}-member; max-age=86400`;
  localStorage.basket = `${tag}-local`;
  sessionStorage.step = `${tag}-session`;
  const opening = indexedDB.open("shop");
  opening.onupgradeneeded = () => opening.result.createObjectStore("orders")
    .put({note: `${tag}-indexed`, on: new Date(0), bytes: new Uint8Array([1, 2])}, 7);
  opening.onsuccess = () => document.body.append("Signed in");
</script><body>"""
CART = "<h1>Cart</h1><button id={}>Place order</button><button>Empty the cart</button>"


def write_sessions(hub, site, proxy):
    """A state file, a --restore key, a login, a profile, a managed session and an implicit one."""

    def sign_in(session, tag, *flags):
        agent = hub.agent("ada", session)
        agent(*proxy, *flags, "open", f"{SHOP}/sign-in?{tag}")
        agent("wait", "--text", "Signed in")
        return agent

    site.page(SIGN_IN, f"{SHOP}/sign-in")
    site.page("Account", f"{SHOP}/account")
    sign_in("file", "file")("state", "save", FOLDER / "state.json")
    sign_in("restore", "restore", "--restore=shop")("close")
    profile = sign_in("profile", "profile")("profile", "save", "--name", "Shopper").data
    ada = sign_in(None, "idle", "--user-agent", "Released/1")
    ada("open", f"{SHOP}/account#orders")
    login = ("--url", f"{SHOP}/login", "--username", "ada", "--password", "dummy-pässword")
    ada("auth", "save", "shop", *login, "--submit-selector", "#enter")
    managed = ada(*proxy, "session", "create", "--key", "order-7").data["sessionId"]
    hub.agent("ada", managed)("open", f"{SHOP}/account")
    return {"profile": profile, "receipt": ada("session", "close", managed).data}


def write_work(hub, site, proxy, model):
    """An intent, a task, a grant, a pause, and journal rows of each kind."""
    ada = hub.agent("ada", "work")
    for id in ("order", "buy"):  # the second click is healed
        site.page(CART.format(id), f"{SHOP}/cart")
        ada(*proxy, "open", f"{SHOP}/cart")
        ada("click", "#order", "--intent", "cart.order")
    ada.attempt("open", "http://barred.test").failed("policy-blocked")
    with operating(hub.home) as person:
        model.will(browser("ask", "Which rope?"), browser("get", "text", "h1"), finish("Hemp, 4 m"))
        task = ada("task", "start", "Choose a rope", "--key", "rope").data["taskId"]
        person.send(orders.Answer(request=person.request().id, text="Hemp"))
        ended = ada("task", "get", task, "--timeout", 60_000, "--until-ended").data
        asking = ada.begin("eval", "1 + 1")
        person.approve("always")
        asking.result().ok()
        person.send(orders.TakeHelm(session="work"))
        person.send(orders.ReturnHelm(session="work"))
        person.send(orders.Pause(agent="held", paused=True))
    return {"task": ended, "interventions": ada("task", "interventions", task).data}


async def choose_theme(hub):
    async with Console(hub.home).run_test() as pilot:
        await sees(pilot.app, "supervised")
        pilot.app.action_change_theme()
        await sees(pilot.app, "nord")
        await pilot.press(*"paper")
        await until(pilot.app, lambda: "nord" not in screen_text(pilot.app))
        await pilot.press("enter")
        await until(pilot.app, Path(hub.home.console_memory).exists)


def kill_while_recording(hub, site, proxy):
    """Leaves a spool of a red page and then a blue one, and a request that nobody answered."""
    ada = hub.agent("ada", "film")
    for colour in ("red", "blue"):
        site.page(painted(colour), f"{SHOP}/{colour}")
    ada(*proxy, "open", f"{SHOP}/red")
    ada("set", "viewport", 320, 180)
    ada("record", "start", FOLDER / "film.mp4", "--fps", 10)
    ada("wait", 700)
    ada("open", f"{SHOP}/blue")
    ada("wait", 1500)
    bob = hub.agent("bob", "unanswered")
    bob(*proxy, "open", f"{SHOP}/red")
    bob.attempt("eval", "2 + 2").failed("confirmation-required")
    journal = hub.journal()
    pid = hub.status()["pid"]
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: not psutil.pid_exists(pid))
    return {"journal": journal}


def write(hub, site):
    proxy, model = ("--proxy", site.origin), Model(site)
    for name, text in {"contracts/shop.toml": CONTRACT, "themes/paper.toml": THEME}.items():
        Path(hub.home.root, name).parent.mkdir()
        Path(hub.home.root, name).write_text(text)
    hub.configure(f"[policy]\n{RULES}{model.config()}")
    replies = write_sessions(hub, site, proxy) | write_work(hub, site, proxy, model)
    asyncio.run(choose_theme(hub))
    hub.stop()  # which saves the implicit session
    hub.configure(f"[policy]\nwait_seconds = 0.2\n{RULES}")
    replies |= kill_while_recording(hub, site, proxy)
    return replies | {"writtenAt": int(time.time()), "proxy": site.origin}


def main():
    os.environ["LOGNAME"] = "operator"
    os.environ["AGENT_BROWSER_SOCKET_DIR"] = os.environ["PI_AGENT_BROWSER_SOCKET_DIR"] = str(FOLDER)
    kept = Path(__file__).resolve().parent / __version__
    os.chdir("/")  # an implicit session belongs to a folder, and every machine has this one
    FOLDER.mkdir()
    hub = Hub(FOLDER / "home")
    try:
        with serving() as site:
            replies = write(hub, site)
        (FOLDER / "replies.json").write_text(json.dumps(replies, indent=1) + "\n")
        for database in FOLDER.rglob("*.db"):  # SQLite's log is many times the size of its rows
            with closing(sqlite3.connect(database)) as connection:
                connection.execute("PRAGMA wal_checkpoint")
        transient = ("run", "browsers", "*.lock", "*.token", "hub.log*")
        shutil.copytree(FOLDER, kept, ignore=shutil.ignore_patterns(*transient))
    finally:
        hub.stop()
        shutil.rmtree(FOLDER)


if __name__ == "__main__":
    main()
