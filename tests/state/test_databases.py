import json

import pytest

from tests.harness.hub import OPEN

FILL = """new Promise(done => {
  const opening = indexedDB.open('d', 3);
  opening.onupgradeneeded = () => {
    const loop = {a: [new Set([1n])]}; loop.self = loop; loop.again = loop.a;
    const odd = [new Date(5), new Map([[[1], /x/g]]), new Uint16Array([1, 515]).subarray(1), NaN];
    let deep = []; for (let i = 0; i < 200; i++) deep = [deep];
    const bare = {}; bare.self = bare;
    const values = [loop, odd, {plain: [null]}, bare, {in: new Blob(['hi'])}, deep];
    const store = opening.result.createObjectStore('s');
    values.forEach((value, key) => store.put(value, key));
    const rows = opening.result.createObjectStore('rows', {keyPath: 'id', autoIncrement: true});
    rows.createIndex('both', ['x', 'y'], {unique: true});
    rows.put({x: 1, y: 2});
  };
  opening.onsuccess = () => done(opening.result.close());
})"""
READ = """new Promise(done => indexedDB.open('d').onsuccess = ({target: {result: db}}) => {
  db.transaction('s').objectStore('s').getAll().onsuccess = ({target: {result: all}}) => {
    const [loop, [date, map, typed, nan], plain, bare] = all;
    db.transaction('rows').objectStore('rows').index('both').get([1, 2]).onsuccess = row => done([
      db.version, all.length, loop.self === loop && loop.again === loop.a && loop.a[0].has(1n),
      bare.self === bare, +date, [...map].join(), [...typed], String(nan), plain, row.target.result,
    ]);
  };
})"""


def test_indexeddb_is_kept_exactly_or_named_as_lost(hub, agent, site, other_site, tmp_path):
    url, path = site.page("", "/"), tmp_path / "state.json"
    agent("open", url)
    agent.value(FILL)
    agent("open", other_site.page(""))
    lost = f"2 of 6 records in d/s (Blob, too deeply nested) of {site.origin}"
    requests = agent("network", "requests").text
    hub.configure(f'{OPEN}[[policy.rules]]\neffect = "navigate"\ndecision = "deny"\n')
    saved, profile = agent("state", "save", path), agent("profile", "save")
    hub.configure(OPEN)
    assert agent("network", "requests").text == requests
    for reply in (saved, profile):
        assert reply.data["notKept"] == [lost] and lost in reply.text
    assert len(site.hits_on("/")) == 1
    assert len(agent("tab", "list").data["tabs"]) == 1
    stores = json.loads(path.read_text())["origins"][0]["indexedDB"][0]["stores"]
    assert {"key": 2, "value": {"plain": [None]}} in stores[1]["records"]
    agent.attempt("state", "load", path).failed("upstream-error", lost)

    made = agent("session", "create", "--profile-id", profile.data["profileId"])
    assert lost in made.text
    user = hub.agent(agent.name, made.data["sessionId"])
    assert user("profile", "save").data["storageOrigins"] == [site.origin]
    user("open", url)
    row = {"x": 1, "y": 2, "id": 1}
    assert user.value(READ) == [3, 4, True, True, 5, "1,/x/g", [515], "NaN", {"plain": [None]}, row]
    agent("session", "close", made.data["sessionId"])


@pytest.mark.long
def test_a_large_state_comes_back(new_hub, site, tmp_path):
    """Many small values, which are slow to pass one by one, and large when they are indented."""
    new_hub.configure(OPEN)
    agent = new_hub.agent()
    url, path = site.page(""), tmp_path / "state.json"
    agent("open", url)
    agent.value("""new Promise(done => {
      const opening = indexedDB.open('mail');
      opening.onupgradeneeded = () => {
        const store = opening.result.createObjectStore('s');
        const row = {text: '😀' + 'x'.repeat(40000), marks: Array(4000).fill(1)};
        for (let key = 0; key < 700; key++) store.put(row, key);
      };
      opening.onsuccess = () => done(opening.result.close());
    })""")
    new_hub.stop()
    assert agent.value("""new Promise(done => indexedDB.open('mail').onsuccess = e => {
      const store = e.target.result.transaction('s').objectStore('s'), count = store.count();
      store.get(699).onsuccess = ({target: {result: row}}) =>
        done([count.result, row.text.slice(0, 3), row.marks.length]);
    })""") == [700, "😀x", 4000]
    assert agent("state", "save", path).data["notKept"] == []
    assert agent("state", "show", path).data["summary"] == "0 cookies, 1 origins"
    agent("close")


def test_databases_in_files_of_other_tools(agent, site, tmp_path):
    older = {
        "o": [{"k": "at", "v": {"d": "1970-01-01T00:00:00.005Z"}}, {"k": "me", "v": {"ref": 7}}]
    }
    store = {"name": "s", "records": [{"key": 1, "valueEncoded": older | {"id": 7}}]}
    path = tmp_path / "state.json"

    def load(*stores):
        databases = [{"name": "d", "version": 1, "stores": stores}]
        path.write_text(json.dumps({"origins": [{"origin": site.origin, "indexedDB": databases}]}))
        return agent.attempt("state", "load", path)

    load(store | {"autoIncrement": False, "indexes": []}).ok()
    load({"name": "s"}).failed("validation-error", "records")
    load(store | {"records": store["records"] * 2}).failed("upstream-error", "IndexedDB")
    agent("open", site.page(""))
    assert agent.value("""new Promise(done => indexedDB.open('d').onsuccess = e =>
      e.target.result.transaction('s').objectStore('s').get(1).onsuccess = ({target: {result}}) =>
        done([+result.at, result.me === result]))""") == [5, True]
