"""Reading a URL without a browser, or the page as it is rendered."""

from typing import Any

from pilothouse.base.effects import Effect, Need
from pilothouse.base.failures import blocked, invalid
from pilothouse.base.origins import origin_of
from pilothouse.features.page.verbs.queries import public_html
from pilothouse.features.read import ReadOptions, read_html, read_url
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.context import Stage
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, Reach, verb


@verb(
    "read",
    Effect.OBSERVE,
    "Read the page as Markdown. With a URL, fetch that instead, without a browser (class fetch).",
    Operand("url", arg_types.FETCH_URL, optional=True),
    Flag("--raw", "Give the body as it is."),
    Flag("--require-md", "Fail unless the server sends Markdown."),
    Flag(
        "--llms",
        "Read the nearest llms.txt: index or full.",
        arg_types.choice("index", "full"),
        "WHICH",
    ),
    Flag("--outline", "Give only the headings."),
    Flag("--filter", "Give only the sections that hold this text.", arg_types.WORDS, "TEXT"),
    Flag("--timeout", "Give up after this long (10000).", arg_types.MILLISECONDS, "MS"),
    reach=lambda values: Reach.SESSION if values["url"] else Reach.PAGE,
    origin=lambda values, page: None if values["url"] else page,
    repeatable=True,
)
async def read(
    stage: Stage,
    url: str | None,
    raw: bool,
    require_md: bool,
    llms: Any,
    outline: bool,
    filter: str | None,
    timeout: int | None,
) -> Outcome:
    def headers_for(address: str) -> dict[str, str]:
        name = stage.launch_options.user_agent
        return ({"User-Agent": name} if name else {}) | stage.headers.get(origin_of(address), {})

    def admit(address: str) -> None:
        if not stage.launch_options.allows(address):
            raise blocked(f"{origin_of(address)} is not among the --allowed-domains.")
        stage.require(Need(Effect.FETCH, origin_of(address)))
        stage.session.secrets.meet(address)

    patience = timeout or stage.patience(10_000)
    options = ReadOptions(raw, require_md, llms, outline, filter, patience, headers_for)
    if url or llms or require_md:
        if stage.launch_options.proxy:
            raise invalid("`read` cannot fetch through --proxy. `open` the URL, then use `read`.")
        reading = await read_url(url or stage.page.url, options, admit)
    else:
        html = await public_html(stage.tab.frame.locator(":root").first, outer=True)
        reading = await read_html(html, stage.tab.frame.url, options)
    return Outcome(reading.data, reading.content, from_page=True)
