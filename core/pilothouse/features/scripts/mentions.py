"""Lists the sites and verbs that a script's source names, for its prompt. None of it runs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from publicsuffixlist import PublicSuffixList

from pilothouse.base.failures import Failure
from pilothouse.base.origins import BLANK, FILE, complete_url, is_site, origin_of
from pilothouse.features.scripts.tokens import SourceTokens
from pilothouse.features.scripts.written_calls import WrittenCall, WrittenCalls
from pilothouse.pipeline.plan import compile_plan
from pilothouse.pipeline.verbs.global_flags import split_options
from pilothouse.pipeline.verbs.parser import find_verb
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import VERBS
from pilothouse.protocol.state import ScriptMentions

MAX_SITES = 20
MAX_VERBS = 40
_MAX_CALLS = 200
_MAX_WORDS = 64  # of one call
_MAX_ORIGIN = 280
_UNKNOWN = "unknown.invalid"  # stands for a word that is made at run time
_URL = re.compile(r"https?://[^\s/\\?#\"'`<>]+", re.IGNORECASE)
_BARE_HOST = re.compile(r"([\w.-]{1,253})(:\d{1,5})?(?=[/?#]|\Z)")
_PRIVATE_HOST = re.compile(r"localhost|[\d.]{7,15}|.+\.(localhost|local|internal|test|example)")
_DOES_SOMETHING = re.compile(r"[(=`]")  # code that calls or assigns can reach any site


def find_mentions(source: str) -> ScriptMentions:
    """Reads a source. Whatever may be missing from the lists, `builds_more` says so."""
    tokens = SourceTokens(source)
    calls = WrittenCalls(tokens)
    distinct = list(dict.fromkeys(calls.found))
    found = _Found(builds_more=not calls.are_all or len(distinct) > _MAX_CALLS)
    for call in distinct[:_MAX_CALLS]:
        found.add_call(call)
    if not calls.are_all:
        found.verbs += _verbs_of_arrays(tokens)
    texts = [token.text for token in tokens.all if token.kind in ("string", "part")]
    for text in texts if tokens.is_certain else [*texts, source]:
        # A text that ends in a colon goes on with a password or a port.
        found.sites += [
            origin_of(url.rstrip(".,;)")) for url in _URL.findall(text) if url[-1] != ":"
        ]
    if found.builds_more:
        words = {word for call in calls.found for word in call.words}
        found.sites += filter(None, (_bare_site(text) for text in texts if text not in words))
    sites = [each for each in dict.fromkeys(found.sites) if is_site(each) or each == FILE]
    shown = [each for each in sites if len(each) <= _MAX_ORIGIN][:MAX_SITES]
    verbs = list(dict.fromkeys(found.verbs))
    is_cut = shown != sites or len(verbs) > MAX_VERBS
    return ScriptMentions(
        sites=shown, verbs=verbs[:MAX_VERBS], builds_more=found.builds_more or is_cut
    )


class _Found:
    """Collects what the hub's own parser makes of each call."""

    def __init__(self, builds_more: bool) -> None:
        self.sites: list[str] = []
        self.verbs: list[str] = []
        self.builds_more = builds_more

    def add_call(self, call: WrittenCall) -> None:
        self.builds_more |= None in call.words or len(call.words) > _MAX_WORDS
        args = [_UNKNOWN if word is None else word for word in call.words[:_MAX_WORDS]]
        stdin = {} if call.stdin is None else {"stdin": call.stdin}
        try:
            plan = compile_plan({"args": args, **stdin}, Path("/"))
        except Failure:
            self.builds_more = True
            with suppress(Failure):
                self.verbs.append(find_verb(split_options(args, Path("/"))[1])[0].name)
        else:
            for step in plan.steps:
                self._add_step(step)

    def _add_step(self, step: Step) -> None:
        self.verbs.append(step.verb.name)
        if (action := step.values.get("action")) in VERBS:  # as in `find text Delete click`
            self.verbs.append(VERBS[action].name)
        for url in (*step.with_role("url"), *step.with_role("fetched")):
            origin = origin_of(url)
            self.builds_more |= not (is_site(origin) or origin in (FILE, BLANK))
            if origin != f"https://{_UNKNOWN}":
                self.sites.append(origin)
        for code in step.with_role("code"):
            self.builds_more |= bool(_DOES_SOMETHING.search(str(code)))


def _verbs_of_arrays(tokens: SourceTokens) -> Iterator[str]:
    """Yields the verb of each array that begins like a command, as those in a list of steps do."""
    for index, token in enumerate(tokens.all):
        if token.code == "[":
            words = [(tokens.string(item) or "").lower() for item in tokens.items(index)[:2]]
            if verb := VERBS.get(" ".join(words)) or VERBS.get("".join(words[:1])):
                yield verb.name


def _bare_site(text: str) -> str | None:
    """Returns the origin of a text such as `example.com/orders`, but not of `div.row`."""
    if match := _BARE_HOST.match(text):
        host = match[1].lower()
        if _PRIVATE_HOST.fullmatch(host) or _known_suffixes().privatesuffix(host):
            with suppress(ValueError):
                return origin_of(complete_url(match[0]))
    return None


@cache
def _known_suffixes() -> PublicSuffixList:
    return PublicSuffixList(accept_unknown=False, only_icann=True)
