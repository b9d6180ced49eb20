"""Random pages, dense in what decides a role, a name or a state."""

import random

WORDS = ["Save", "Berth 4", " tide ", "Émile", "a&amp;b", "x\ny", "soft&shy;ly", "&nbsp;"]
HOLDERS = (
    "div div div span span p a button label section form nav main aside header footer article "
    "h2 ul fieldset figure strong code"
)
ROLES = (
    "button link checkbox tab menuitem heading listitem row cell toolbar dialog alert img group "
    "none presentation generic switch treeitem textbox slider menu bogus"
)
INPUTS = "text search email number range checkbox radio submit reset button image file date"
STYLES = "display:block display:inline display:inline-block cursor:pointer cursor:pointer"
HIDING = "style=display:none style=visibility:hidden style=visibility:visible aria-hidden=true"
STATES = (
    "aria-disabled=true aria-checked=true aria-checked=mixed aria-pressed=true "
    "aria-expanded=true aria-selected=true aria-invalid=true aria-required=true aria-level=3 "
    "tabindex=0 disabled required checked open href=#top"
)
STYLE_SHEET = """<style>.starred::before { content: "\\"*" }
.arrowed::after { content: url(data:,) / "next"; display: block }</style>"""


class Markup:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self._ids = 0
        # Playwright reads out the ::before and ::after of what is hidden, so no page has both.
        self._hides = seed % 2

    def page(self):
        body = "".join(self._node(3) for _ in range(3))
        return f"<!doctype html><meta charset=utf-8>{STYLE_SHEET}<body>{body}"

    def _one(self, choices):
        return self._random.choice(choices.split() if isinstance(choices, str) else choices)

    def _attributes(self, tag):
        self._ids += 1
        near = f"n{self._ids + self._one([-3, -2, -1, 1, 2, 3])}"
        odds = [
            (1, f"id=n{self._ids}"),
            (0.15, f"role={self._one(ROLES)}"),
            (0.15, f"style={self._one(STYLES)}"),
            (0.3, self._one(STATES)),
            (0.08, f'aria-label="{self._one(WORDS)}"'),
            (0.08, f'title="{self._one(WORDS)}"'),
            (0.06, f"aria-labelledby={near}"),
            (0.1 if self._hides else 0, self._one(HIDING)),
            (0 if self._hides else 0.1, f"class={self._one('starred arrowed')}"),
            (0.5 if tag == "label" else 0, f"for={near}"),
            (0.8 if tag == "a" else 0, "href=/berths"),
            (0.7 if tag == "img" else 0, f'alt="{self._one([*WORDS, ""])}"'),
            (0.4 if tag == "input" else 0, f'value="{self._one(WORDS)}"'),
            (0.4 if tag in ("input", "textarea") else 0, f'placeholder="{self._one(WORDS)}"'),
        ]
        return " ".join(text for chance, text in odds if self._random.random() < chance)

    def _element(self, tag, inner=""):
        opening = f"<{tag} {self._attributes(tag.split()[0])}>"
        return f"{opening}{inner}</{tag.split()[0]}>"

    def _some(self, make):
        return "".join(make() for _ in range(self._random.randint(1, 3)))

    def _node(self, depth):
        element, some = self._element, self._some

        def inner():
            return some(lambda: self._node(depth - 1))

        def row():
            return element("tr", some(lambda: element(self._one("td td th"), inner())))

        def shadowed():
            return f"<div><template shadowrootmode=open>{inner()}<slot></slot></template>Tern</div>"

        leaves = [
            *[lambda: self._one(WORDS)] * 5,
            lambda: element(f"input type={self._one(INPUTS)}"),
            lambda: element("img width=9 height=9"),
            lambda: element("textarea", self._one(WORDS)),
            lambda: element("select", some(lambda: f"<option>{self._one(WORDS)}</option>")),
            lambda: "<svg width=9 height=9><title>Anchor</title></svg>",
        ]
        tags = f"{HOLDERS} dialog details" if self._hides else HOLDERS
        holders = [
            *[lambda: element(self._one(tags), inner())] * 12,
            lambda: element("table", some(row)),
            lambda: element("ul", some(lambda: element("li", inner()))),
            lambda: element("fieldset", element("legend", inner()) + inner()),
            shadowed,
        ]
        return self._one(leaves + holders if depth else leaves)()
