"""Converts HTML to Markdown, without scripts, hidden parts and site navigation."""

import re
import textwrap
import warnings
from typing import Any
from urllib.parse import urljoin

from anyio.from_thread import check_cancelled
from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.element import NavigableString
from markdownify import ATX, MarkdownConverter

from pilothouse.browser.rendered import superscripts
from pilothouse.features.read.row_spans import MOST_COLUMNS, fill_row_spans, span_of
from pilothouse.pipeline.verbs.outcome import LONG_CHARACTERS

_INVISIBLE_TAGS = {"title", "script", "style", "template", "svg", "iframe", "canvas", "datalist"}
_HIDING_STYLE = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_BARE_PIPE = re.compile(r"(?<!\\)\|")
_INTEGER = re.compile(r"\s*[-+]?[0-9]{1,9}")
_WORD = re.compile(r"\w")
_LANGUAGE = re.compile(r"\blang(?:uage)?-([\w+#-]+)")
# The converter recurses, so tags below this depth are reduced to their text.
_MAX_DEPTH = 120
# These have no Markdown form, and their labels would otherwise run together.
_SPACED = {"button", "label", "option", "textarea", "summary", "legend"}
# The converter takes these for inline tags.
_BLOCKS = {"aside", "footer", "header", "main", "nav"}

# The parser warns of pages that look like XML or like a bare URL. They are read all the same.
warnings.filterwarnings("ignore", category=UnusualUsageWarning)


class _Converter(MarkdownConverter):
    def process_tag(self, node: Tag, parent_tags: set[str] | None = None) -> Any:
        # A thread cannot be stopped from outside, so a read that timed out ends its work here.
        check_cancelled()
        return super().process_tag(node, parent_tags)  # type: ignore[misc]

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return superscripts.enclosed(el.name, text)

    convert_sub = convert_sup

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> Any:
        if not (el.parent and el.parent.name == "ol" and text.strip()):
            return super().convert_li(el, text, parent_tags)  # type: ignore[misc]
        marker = f"{el['value']}. "
        return marker + textwrap.indent(text.strip(), " " * len(marker)).lstrip() + "\n"


def readable_markdown(html: str, url: str, *, rendered: bool) -> str:
    """Convert a page to Markdown. Run it in an anyio worker thread.

    Pass `rendered` for what a browser shows, of which nothing is left out.
    """
    soup = BeautifulSoup(html.encode(errors="replace"), "lxml", from_encoding="utf-8")
    title = soup.title.get_text(strip=True) if soup.title else ""
    if base := soup.find("base", href=True):
        url = _absolute(url, str(base["href"])) or url
    navigation = [tag for tag in _tidy(soup, url) if _is_only_links(tag)]
    fill_row_spans(soup)
    length = _text_length(soup)
    if rendered:
        # The first part of a long reply must not be all menu.
        for tag in navigation if length > LONG_CHARACTERS else ():
            soup.append(tag.extract())
    # A page that is nothing but navigation, such as a table of contents, keeps it.
    elif sum(map(_text_length, navigation)) < length:
        for tag in navigation:
            tag.clear()
    converter = _Converter(
        heading_style=ATX,
        bullets="-",
        # Escapes would change names such as `max_age`, and hide a private value from redaction.
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
        code_language_callback=_language,
    )
    return superscripts.with_signs(converter.convert_soup(soup)).strip() or title


def _tidy(soup: BeautifulSoup, url: str) -> list[Tag]:
    """Empty what is not shown, make links absolute, and return the page's margins."""
    has_main = bool(soup.find("main") or soup.find(role="main"))
    margins = []
    work: list[tuple[Tag, int, str]] = [(soup, 0, "page")]
    while work:
        check_cancelled()
        tag, depth, region = work.pop()
        if tag.name in _INVISIBLE_TAGS or _is_hidden(tag):
            tag.clear()
            tag.name = "span"
            continue
        if region == "page":
            if tag.name in ("main", "article") or tag.get("role") == "main":
                region = "content"
            elif _is_margin(tag, has_main=has_main):
                region = "margin"
                margins.append(tag)
        for attribute in ("href", "src"):
            if tag.has_attr(attribute):
                tag[attribute] = _absolute(url, str(tag[attribute]))
        if tag.name == "img" and not (tag.get("src") and tag.get("alt")):
            tag.name, tag.string = "span", str(tag.get("alt", ""))
        if tag.name in _BLOCKS:
            tag.name = "div"
        if tag.name in _SPACED:
            tag.append(" ")
        if tag.name == "ol":
            _number_items(tag)
        if tag.name in ("td", "th"):
            if tag.has_attr("colspan"):
                tag["colspan"] = str(min(span_of(tag, "colspan"), MOST_COLUMNS))
            for text in tag.find_all(string=_BARE_PIPE):
                text.replace_with(type(text)(_BARE_PIPE.sub(r"\\|", str(text))))
        if depth == _MAX_DEPTH:
            for hidden in tag.find_all(_is_hidden):
                hidden.clear()
            tag.string = tag.get_text(" ")
        work += ((child, depth + 1, region) for child in tag.children if isinstance(child, Tag))
    return margins


def _number_items(ordered: Tag) -> None:
    """Write into each item's `value` the number that a browser draws for it."""

    def given(tag: Tag, attribute: str, default: int) -> int:
        found = _INTEGER.match(str(tag.get(attribute, "")))
        return int(found[0]) if found else default

    items = [item for item in ordered.find_all("li", recursive=False) if not _is_hidden(item)]
    step = -1 if ordered.has_attr("reversed") else 1
    number = given(ordered, "start", len(items) if step < 0 else 1)
    for item in items:
        number = given(item, "value", number)
        item["value"] = str(number)
        number += step


def _is_hidden(tag: Tag) -> bool:
    # Pages hide their whole body until a script has run.
    return tag.name not in ("html", "body") and (
        tag.get("hidden", "until-found") != "until-found"
        or (tag.name == "dialog" and not tag.has_attr("open"))
        or bool(_HIDING_STYLE.search(str(tag.get("style", ""))))
    )


def _is_margin(tag: Tag, *, has_main: bool) -> bool:
    """Whether a tag is navigation, or a header, footer or aside outside the main content."""
    is_navigation = tag.name == "nav" or tag.get("role") == "navigation"
    is_margin = has_main and tag.name in ("header", "footer", "aside")
    return (is_navigation or is_margin) and not tag.find(["h1", "main"])


def _is_only_links(tag: Tag) -> bool:
    """Whether a tag has links, and no other text but headings and separators."""
    links = ["a", "button", "summary", "h2", "h3", "h4", "h5", "h6"]
    words = (text for text in tag.find_all(string=_WORD) if type(text) is NavigableString)
    return bool(tag.find("a")) and all(text.find_parent(links) for text in words)


def _text_length(tag: Tag) -> int:
    return sum(map(len, tag.stripped_strings))


def _absolute(url: str, reference: str) -> str:
    """Resolve a reference against `url`.

    The result is empty for what an agent cannot follow, such as `javascript:` and `data:` URLs.
    """
    try:
        target = urljoin(url, reference.strip())
    except ValueError:
        return ""
    return "" if target.lower().startswith(("javascript:", "data:")) else target.replace(" ", "%20")


def _language(block: Tag) -> str:
    classes = [str(tag.get("class", "")) for tag in (block, block.code) if tag]
    language = _LANGUAGE.search(" ".join(classes))
    return language[1] if language else ""
