"""Which text a person can see."""

from playwright.async_api import async_playwright

from pilothouse.browser.launch.executable import find_browser
from pilothouse.browser.scripts import script

PICTURE = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E"
FAR_DOWN = '<div style="height:3000px"></div>'


def styled(style: str) -> str:
    return f'<div style="{style}">TEXT</div>'


def within(style: str, inner: str = "<p>TEXT</p>") -> str:
    return f'<div style="{style}">{inner}</div>'


FACE, TURNED = "backface-visibility:hidden;", "transform:rotateY(180deg);"
FLIPPED = f"transform-style:preserve-3d;{TURNED}"
UNSEEN = {
    "back of a card": within(FACE + TURNED),
    "front of a flipped card": within(FLIPPED, styled(FACE)),
    "no display": within("display:none"),
    "hidden": within("visibility:hidden"),
    "transparent": within("opacity:0"),
    "nearly transparent": within("opacity:.1", styled("opacity:.1")),
    "transparent far down": FAR_DOWN + within("opacity:0"),
    "filtered away": within("filter:opacity(0)"),
    "no size": styled("font-size:0"),
    "nearly no size": styled("font-size:1px"),
    "scaled away": within("transform:scale(0)"),
    "clear ink": styled("color:transparent"),
    "white on white": styled("color:#fefefe"),
    "black on black": within("background:oklch(0 0 0)"),
    "left of the page": styled("position:absolute;left:-9999px"),
    "above the page": styled("position:absolute;top:-9999px") + FAR_DOWN * 5,
    "indented away": styled("text-indent:-9999px;overflow:hidden"),
    "shut drawer": within("position:fixed;top:0;left:100%;width:200px"),
    "beside a pane": within("overflow-x:hidden", styled("position:relative;left:5000px")),
    "clipped": styled("position:absolute;clip:rect(0 0 0 0)"),
    "clipped by a path": styled("clip-path:inset(50%)"),
    "one pixel": styled("width:1px;height:1px;overflow:hidden"),
    "collapsed": within("max-height:0;overflow:hidden"),
    "shut details": "<details><summary>More</summary>TEXT<p>TEXT</p></details>",
    "until found": '<div hidden="until-found">TEXT</div>',
    "in no slot": '<div><template shadowrootmode="open"></template>TEXT</div>',
    "in a collapsed slot": '<div><template shadowrootmode="open">'
    + within("height:0;overflow:hidden", "<slot></slot>")
    + "</template>TEXT</div>",
}
SEEN = {
    "back of a flipped card": within(FLIPPED + FACE, styled(FACE + TURNED)),
    "mirrored": styled(FACE + "transform:scaleX(-1)"),
    "far down": FAR_DOWN + "<p>TEXT</p>",
    "far right": styled("margin-left:5000px"),
    "scrolled in a pane": within("height:50px;overflow:auto", FAR_DOWN + "<p>TEXT</p>"),
    "scrolled by script": within("height:50px;overflow:hidden", FAR_DOWN + "<p>TEXT</p>"),
    "earlier in a chat": within(
        "height:50px;overflow:auto;display:flex;flex-direction:column-reverse",
        '<p style="flex:0 0 900px"></p><p>TEXT</p>',
    ),
    "right to left": within("direction:rtl;overflow:auto", styled("margin-right:5000px")),
    "shown again": within("visibility:hidden", styled("visibility:visible")),
    "out of a collapsed box": within("height:0;overflow:hidden", styled("position:absolute")),
    "overflowing": within("height:0"),
    "boxless": styled("display:contents"),
    "gradient": within(
        "background:linear-gradient(red,blue);background-clip:text;color:transparent"
    ),
    "outlined": styled("color:white;text-shadow:0 0 2px black"),
    "on a gradient": within("color:white;background:linear-gradient(red,blue)"),
    "on a tint": within("color:white;background:rgb(0 0 0 / .5)"),
    "over a picture": f'<img src="{PICTURE}" width="300" height="90">'
    + styled("color:white;margin-top:-50px"),
    "over a sibling": within("height:90px;background:navy", "")
    + styled("color:white;margin-top:-50px"),
    "on a dark page": "<style>:root{color-scheme:dark}</style><p>TEXT</p>",
    "fades in on scroll": FAR_DOWN + within("opacity:0;transition:opacity 1s"),
    "slides in on scroll": FAR_DOWN + within("opacity:0;transform:translateY(20px)"),
    "fading in": "<style>@keyframes in{to{opacity:1}}</style>"
    + within("opacity:0;animation:in 1s 60s"),
    "laid out later": FAR_DOWN + within("content-visibility:auto"),
    "in a drawing": '<svg><text y="20">TEXT</text></svg>',
    "an option": "<select><option>TEXT</select>",
    "in a form that renames": '<form style="overflow:auto">TEXT<input name="parentElement">'
    '<input name="assignedSlot"><input name="getBoundingClientRect"></form>',
}


async def test_text_is_seen_as_a_person_sees_it():
    ask = """() => {
      const seen = %s, texts = document.createTreeWalker(document.body, 4), answers = new Set();
      while (texts.nextNode()) {
        if (texts.currentNode.data === "TEXT") answers.add(seen(texts.currentNode));
      }
      return [...answers];
    }""".replace("%s", script("browser/js/lib/seen-text.js", "isTextSeen"))
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_browser())
        page, answers = await browser.new_page(), {}
        for name, markup in (SEEN | UNSEEN).items():
            await page.set_content(f"<!doctype html><body>{markup}")
            answers[name] = await page.evaluate(ask)
        await browser.close()
    assert answers == {name: [name in SEEN] for name in SEEN | UNSEEN}
