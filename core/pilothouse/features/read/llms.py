"""Finds where a site keeps Markdown for a page: beside it as `.md`, or listed in an llms.txt."""

import re
from collections.abc import Iterator

import httpx

from pilothouse.features.read.document import FetchedDocument
from pilothouse.features.read.fetch import is_web_url
from pilothouse.features.read.markdown import MarkdownLink, links, mentions

_DEEPEST_FOLDER = 8
_PAGE_SUFFIX = re.compile(r"(?:/index)?(?:\.html?)?(?:\.mdx?|\.txt)?/?$")
# A copy under `/raw` is the same page. One under `/v1` or `/fr` is not.
_COPY_FOLDER = re.compile(r"(?:/_?(?:raw|md|markdown|llms?|text|content|sources?))?")


def markdown_sibling(page: httpx.URL) -> httpx.URL:
    """Return the page's URL with `.md` added to its path."""
    path, mark, query = page.raw_path.partition(b"?")
    return page.copy_with(raw_path=(path.rstrip(b"/") or b"/index") + b".md" + mark + query)


def nearest_first(page: httpx.URL, name: str) -> Iterator[httpx.URL]:
    """Yield the URLs for a file called `name`, from the page's own folder up to the root."""
    folders = [part for part in page.raw_path.partition(b"?")[0].split(b"/") if part]
    if page.path.endswith((".html", ".htm", ".md", ".txt")):
        folders.pop()
    for depth in range(min(len(folders), _DEEPEST_FOLDER), -1, -1):
        yield page.copy_with(raw_path=b"/".join([b"", *folders[:depth], name.encode()]))


def listed_copy(index: FetchedDocument, page: httpx.URL) -> httpx.URL | None:
    """Find the entry of an llms.txt that is a copy of this page, on the page's own origin."""
    wanted = _PAGE_SUFFIX.sub("", page.path)
    for _, target in _entries(index):
        path = _PAGE_SUFFIX.sub("", target.path)
        if (
            (target.scheme, target.netloc) == (page.scheme, page.netloc)
            and target.path != page.path
            and path.endswith(wanted)
            and _COPY_FOLDER.fullmatch(path.removesuffix(wanted))
        ):
            return target.copy_with(fragment=None)
    return None


def link_list(index: FetchedDocument, wanted: str | None) -> str:
    """Format the entries of an llms.txt that mention `wanted`, as a Markdown list."""
    found = [
        f"- [{link.title}]({target})" + (f": {link.note}" if link.note else "")
        for link, target in _entries(index)
        if mentions(" ".join(link), wanted)
    ]
    return "\n".join(found) or (f"No link mentions {wanted!r}." if wanted else "No links.")


def _entries(index: FetchedDocument) -> Iterator[tuple[MarkdownLink, httpx.URL]]:
    for link in links(index.text):
        try:
            target = index.url.join(link.target)
            if is_web_url(target):
                yield link, target
        except (httpx.InvalidURL, ValueError):
            continue
