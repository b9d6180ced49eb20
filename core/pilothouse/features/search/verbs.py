"""Declares `search`, which searches the web without a browser."""

import re
from functools import partial
from pathlib import Path
from typing import Any, get_args

from pilothouse.base.effects import Effect
from pilothouse.base.text import encodable
from pilothouse.features.search import query as terms
from pilothouse.features.search.query import SearchQuery
from pilothouse.features.search.service import WebSearch
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.arg_types import ArgType
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, Requires, Values, verb


def _parse_query(text: str, folder: Path) -> str:
    if len(text) > terms.LONGEST_QUERY:
        raise ValueError(f"it is {len(text)} characters long; the limit is {terms.LONGEST_QUERY}")
    return encodable(arg_types.WORDS.read(text, folder).strip())


def _parse_country(text: str, _: Path) -> str:
    if not re.fullmatch(r"[A-Za-z]{2}", text):
        raise ValueError("expected two letters, such as DE")
    return text.upper()


def _parse_language(text: str, _: Path) -> str:
    if not re.fullmatch(r"[A-Za-z-]{2,8}", text):
        raise ValueError("expected a code of 2 to 8 characters, such as en or pt-br")
    return text.lower()


def _normalize(raw: Values) -> None:
    raw["provider"] = "auto" if raw["provider"] is None else raw["provider"]


def _one_of(words: Any) -> ArgType:
    return arg_types.choice(*get_args(words))


@verb(
    "search",
    Effect.FETCH,
    "Search the web with Exa or Brave, if the operator has set a key.",
    Operand("query", ArgType(_parse_query), rest=True),
    Flag(
        "--provider",
        "auto, exa or brave.",
        _one_of(terms.ProviderName),
        "NAME",
    ),
    Flag(
        "--count",
        f"Give 1 to {terms.MAX_RESULTS} results ({terms.DEFAULT_COUNT}).",
        arg_types.number(1, terms.MAX_RESULTS, whole=True),
        "N",
    ),
    Flag(
        "--offset",
        f"Skip 0 to {terms.LAST_OFFSET} results (Exa) or pages of them (Brave).",
        arg_types.number(0, terms.LAST_OFFSET, whole=True),
        "N",
    ),
    Flag("--country", "Search as from this country, such as DE.", ArgType(_parse_country), "CODE"),
    Flag("--search-lang", "Only pages in this language (Brave).", ArgType(_parse_language), "CODE"),
    Flag("--safesearch", "off, moderate or strict.", _one_of(terms.SafeSearch), "LEVEL"),
    Flag(
        "--freshness",
        "Only pages of the past day, week, month or year: pd, pw, pm or py.",
        _one_of(terms.Freshness),
        "AGE",
    ),
    Flag(
        "--search-type",
        "auto, fast, instant, deep-lite, deep or deep-reasoning (Exa).",
        _one_of(terms.SearchType),
        "TYPE",
    ),
    normalize=_normalize,
    requires=Requires.SESSION,
    origin=lambda values, page: None,  # --provider brings the permission for the provider's origin
    allowance_ms=60_000,  # a key's command, and then a deep search
    title="Search the web",
)
async def search(ctx: StepContext, provider: str, **fields: Any) -> Outcome:
    account = ctx.service(WebSearch).account(provider)
    ctx.require(account.permission)
    query = SearchQuery(**{name: value for name, value in fields.items() if value is not None})
    mask = partial(ctx.session.redactor.text, from_page=True)
    found = await ctx.service(WebSearch).search(account, query, mask)
    name, results = account.provider.name.title(), found["results"]
    count = f"{len(results) or 'No'} result{'' if len(results) == 1 else 's'}"
    lines = [f"{count} from {name} for: {found['returnedQuery']}"]
    if found["returnedQuery"] != query.query:
        lines.append(f"{name} changed the query, which was: {query.query}")
    ignored = (field for field in account.provider.ignores if fields[field] not in (None, "auto"))
    lines += [f"{name} ignores --{field.replace('_', '-')}." for field in ignored]
    blocks = [_format_result(number, result) for number, result in enumerate(results, 1)]
    return Outcome(found, "\n\n".join(["\n".join(lines), *blocks]), from_page=True)


def _format_result(number: int, result: dict[str, Any]) -> str:
    labels = {"source": "Source", "age": "Page date", "language": "Language"}
    facts = "; ".join(f"{label}: {result[key]}" for key, label in labels.items() if result[key])
    excerpts = dict.fromkeys([result["description"], *result["highlights"]])
    lines = [f"{number}. {result['title']}", result["url"], facts, *excerpts]
    return "\n   ".join(filter(None, lines))
