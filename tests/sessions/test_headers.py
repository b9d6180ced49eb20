"""--headers go with the agent's own navigations and the origin's own pages, and no others."""

import pytest

from tests.harness.traffic import SCRIPT
from tests.harness.waiting import eventually

HEADERS = ("--headers", '{"X-Key": "k1"}')
# Each makes a request for {url} when it is run.
LOADS = {
    "post": "fetch('{url}', {{method: 'POST', mode: 'no-cors', body: 'x'}})",
    "get": "fetch('{url}', {{mode: 'no-cors'}})",
    "image": "new Image().src = '{url}'",
    "beacon": "navigator.sendBeacon('{url}')",
    "frame": "add('<iframe src={url}></iframe>')",
    "srcdoc": "add('<iframe srcdoc=\"<img src={url}>\"></iframe>')",
    "worker": "new Worker(URL.createObjectURL(new Blob([`fetch('{url}', {{mode: 'no-cors'}})`])))",
    "popup": "open('{url}')",
    "new-tab": "add('<a href={url} target=_blank></a>').click()",
    "empty-popup": "open('').location = '{url}'",
}
MOVES = {
    "link": "add('<a href={url}></a>').click()",
    "form": "add('<form method=post action={url}></form>').submit()",
    "script": "location = '{url}'",
    "refresh": "add('<meta http-equiv=refresh content=0;url={url}>')",
}
ADD = """<body><script>const add = (html) =>
    (document.body.insertAdjacentHTML('beforeend', html), document.body.lastChild)</script>"""


@pytest.fixture(params=["strict-origin-when-cross-origin", "no-referrer"])
def referrers(request):
    return {"Referrer-Policy": request.param}


def keys(site, *names):
    """What the first request for each name carried, once all have come."""
    hits = {name: eventually(lambda name=name: site.hits_on(f"/{name}")) for name in names}
    return {name: each[0].headers.get("x-key") for name, each in hits.items()}


def make_every_request(agent, page, site):
    agent("open", page)
    for name in LOADS | MOVES:
        site.page("", f"/{name}")
    loads = (source.format(url=f"{site.origin}/{name}") for name, source in LOADS.items())
    agent.value(";".join(loads) + ";0")
    found = keys(site, *LOADS)
    for name, source in MOVES.items():
        agent("open", page)
        agent.value(source.format(url=f"{site.origin}/{name}") + ";0")
        found |= keys(site, name)
    return found


def test_the_origins_own_pages_send_them(agent, site, referrers):
    site.page("fetch('/from-worker')", "/worker.js", headers=SCRIPT | referrers)
    site.redirect("/arrived", "/hop")
    page = site.page(f"<img src=/early><img src=/hop>{ADD}", headers=referrers)
    agent(*HEADERS, "open", page)
    agent.value("""new Worker('/worker.js');
        const call = new XMLHttpRequest(); call.open('GET', '/sync', false); call.send()""")
    found = keys(site, "early", "arrived", "worker.js", "from-worker", "sync")
    found |= make_every_request(agent, page, site)
    assert found == dict.fromkeys(found, "k1")


def test_another_sites_page_does_not(agent, site, other_site, referrers):
    agent(*HEADERS, "open", site.page(""))
    site.page("<img src=/within-frame>", "/framed")
    site.page(
        "body { background: url(/within-style) }", "/a.css", headers={"Content-Type": "text/css"}
    )
    page = other_site.page(ADD, headers=referrers)
    found = make_every_request(agent, page, site)

    agent("open", page)
    agent.value(f"""add('<iframe src={site.origin}/framed></iframe>');
        add('<link rel=stylesheet href={site.origin}/a.css>');
        onpagehide = () => fetch('{site.origin}/parting', {{keepalive: true, mode: 'no-cors'}})""")
    found |= keys(site, "within-frame", "within-style")
    agent("open", site.page("", "/opened"))
    found |= keys(site, "parting")
    assert found == dict.fromkeys(found)
    assert keys(site, "opened") == {"opened": "k1"}


def test_nor_does_its_frame_in_the_origins_page(agent, site, other_site, referrers):
    inner = f"""<img src={site.origin}/image>
        <a href={site.origin}/top target=_top>Top</a><a href={site.origin}/own>Own</a>"""
    inner = other_site.page(inner, headers=referrers).replace("127.0.0.1", "localhost")
    page = site.page(f"<iframe src={inner}></iframe><img src=/mine>", headers=referrers)
    site.page("", "/top")
    for name in ("Own", "Top"):
        agent(*HEADERS, "open", page)
        reply = agent("click", agent("snapshot", "-i").ref("link", name))
    found = keys(site, "image", "own", "top", "mine")
    assert found == {"image": None, "own": None, "top": None, "mine": "k1"}
    assert "--headers were left off" in reply.text + agent("get", "url").text


def test_nor_does_its_redirect(agent, site, other_site):
    def by_way_of_the_other(name):
        return site.redirect(other_site.redirect(site.page("Words", f"/{name}")))

    agent(*HEADERS, "open", by_way_of_the_other("opened"))
    agent("open", other_site.redirect(site.page("", "/direct")))
    agent.value(f"new Image().src = '{by_way_of_the_other('image')}'")
    away = {"Location": f"{site.origin}/fetched", "Access-Control-Allow-Origin": "*"}
    agent.value(f"fetch('{other_site.page('', status=307, headers=away)}').catch(String)")
    agent(*HEADERS, "read", by_way_of_the_other("read"))
    found = keys(site, "opened", "direct", "image", "fetched", "read")
    assert found == dict.fromkeys(found)


def test_the_agents_own_moves_send_them(agent, site, other_site):
    agent(*HEADERS, "open", site.page("", "/first"))
    agent("open", other_site.page(f"<a href={site.page('', '/linked')}>Go</a>"))
    agent("back")
    agent("forward")
    agent("click", "a")
    agent("reload")
    agent("tab", "new", site.redirect(site.page("", "/last")))
    found = [
        hit.headers.get("x-key")
        for n in ("first", "linked", "last")
        for hit in site.hits_on(f"/{n}")
    ]
    assert found == ["k1", "k1", None, "k1", "k1"]


def test_a_service_worker_does_not_lend_them(agent, site, other_site, referrers):
    relay = "onfetch = (event) => event.respondWith(fetch(event.request))"
    site.page(relay, "/relay.js", headers=SCRIPT | referrers)
    agent(*HEADERS, "open", site.page("", headers=referrers))
    agent.value(
        "navigator.serviceWorker.register('/relay.js'); navigator.serviceWorker.ready.then(String)"
    )
    link = f"<a href={site.page('', '/linked')}>Go</a>"
    agent("open", other_site.page(link, headers=referrers))
    agent("open", site.page("<img src=/image>", "/opened", headers=referrers))
    agent("back")
    agent("click", "a")
    found = keys(site, "relay.js", "opened", "image", "linked")
    assert found == {"relay.js": "k1", "opened": "k1", "image": "k1", "linked": None}
