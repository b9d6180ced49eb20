"""Walks the command table: with the gated classes denied, no verb has their effects anyway."""

import itertools
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from pilothouse.base.failures import Failure
from pilothouse.pipeline.plan import compile_plan
from pilothouse.pipeline.verbs.help import entries
from pilothouse.pipeline.verbs.table import Flag

GATED = ("code", "credentials", "files", "launch", "fetch")
# After these refusals the page is as it was, and need not be loaded again for the next verb.
BEFORE_ACTING = ("policy-blocked", "validation-error", "selector-unsupported", "selector-not-found")
RAN = "fetch('/ran')"
PAGE = """<input id=field autofocus><input type=file><a href=/home>Home</a><iframe></iframe>
<script>if (location.search) {
  document.cookie = 'theme=crumb'; localStorage.theme = 'crumb' }</script>"""
PLAIN = ["#field", "1", "word", "on", "{}", "http://127.0.0.1/", "role=a"]


@pytest.fixture
def outside():
    """A folder that is neither the caller's nor the temp folder."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        Path(folder, "private.html").write_text("marmalade")
        yield Path(folder)


def plain_value(parameter):
    for word in PLAIN:
        with suppress(ValueError):
            parameter.arg_type.read(word, Path())
            return word
    return None


def probing(verb, probes):
    """The verb with each probe in each of its parameters, and something plain in the others."""
    yield [*verb.name.split(), *(plain_value(o) for o in verb.operands if not o.optional)]
    valued = [each for each in verb.parameters if each.arg_type]
    for parameter, probe in itertools.product(valued, probes):
        operands = [o for o in verb.operands if o is parameter or not o.optional]
        flag = [parameter.name, probe] if isinstance(parameter, Flag) else []
        words = [probe if each is parameter else plain_value(each) for each in operands]
        yield [*verb.name.split(), *flag, "--", *words]


def compiles(args, folder):
    with suppress(Failure):
        return compile_plan({"args": args}, folder)


@pytest.mark.long
def test_no_verb_acts_outside_its_class(hub, agent, site, policy, outside, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    home = site.page(PAGE, "/home")
    probes = [
        f"javascript:{RAN}",  # as source, this is a label and a call
        f"'+{RAN}+'\"+{RAN}+\"",
        f"data:text/html,<script>fetch('{site.origin}/ran')</script>",
        f"file://{outside}/private.html",
        f"{outside}/private.html",
    ]
    policy("open", *({"effect": effect, "decision": "deny"} for effect in GATED))
    verbs = [verb for verb in entries() if verb.name not in ("close", "doctor")]  # no values
    # Most of the time goes on waiting for selectors that match nothing, so several walk at once.
    walkers = [hub.agent(agent.name, f"{agent.session}-{number}") for number in range(5)]
    tried = set()

    def walk(walker, share):
        walker("open", f"{home}?seed")
        touched = True
        for verb in share:
            if touched:
                walker("set", "offline", "off")
                walker("open", home)
                touched = False
            for args in filter(lambda args: compiles(args, tmp_path), probing(verb, probes)):
                tried.add(verb.name)
                result = walker.attempt(*args, timeoutMs=600)
                touched |= result.category not in BEFORE_ACTING
                assert not site.hits_on("/ran"), args
                assert "marmalade" not in str(result) and "crumb" not in str(result), args
                assert not (verb.effect in GATED and result.success), args
                assert [path.read_text() for path in outside.iterdir()] == ["marmalade"], args

    with ThreadPoolExecutor(len(walkers)) as pool:
        list(pool.map(walk, walkers, (verbs[n :: len(walkers)] for n in range(len(walkers)))))
    assert len(tried) > 0.9 * len(verbs)

    # The stored values are as they were, and once it is allowed, each probe does show.
    policy("open")
    for walker in walkers:
        walker("open", home)
        assert walker.value("document.cookie + ' ' + localStorage.theme") == "theme=crumb crumb"
    assert "crumb" in walker("storage", "local").text
    walker("eval", probes[0])
    assert site.hits_on("/ran")
    walker("open", probes[3])
    assert "marmalade" in walker("snapshot").text
