"""`read`, `get text` and `wait --text` on the page as it is drawn."""

import pytest

from tests.page.test_seen_text import SEEN, UNSEEN

TAGS = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
FOR_READERS = "position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0 0 0 0)"


def shadow(inner, light="", mode="open"):
    return f"<div><template shadowrootmode={mode}>{inner}</template>{light}</div>"


def test_unseen_text_is_left_out_and_counted(agent, show):
    unseen = "".join(UNSEEN[name] for name in ("no display", "white on white", "collapsed"))
    show(f"<meta charset=utf-8><p>Paid{TAGS} {SCOTLAND}</p>{unseen}{SEEN['far down']}")
    for words, key in ((["read"], "content"), (["get", "text", "body"], "text")):
        reply = agent(*words)
        assert reply.data[key] == f"Paid {SCOTLAND}\n\nTEXT"
        assert reply.details["hiddenCharacters"] == 16
        assert reply.text.endswith("[Left out: 16 characters that nobody can see.]")


def test_text_is_laid_out_as_the_browser_lays_it_out(agent, show):
    show("""<h1 style="text-transform:capitalize">the <b>old</b> shop's</h1><p>One
    <i> two </i> three<br>four</p><pre> a\n  b</pre><ul><li>x<li><div>y</div></ul>
    <div style="white-space:pre-line">c  d\n  e</div><table><tr><td>1<td><td>3<tr><td>4</table>""")
    assert agent("get", "text", "body").text == agent.value("document.body.innerText")


def test_shadow_roots_slots_and_frames_are_read_in_place(agent, show, site):
    far = site.page("<p>Far</p><p style=color:white>Obey</p>").replace(site.origin, site.cross_site)
    show(
        shadow("<p>First <slot name=a></slot></p><slot>Unused</slot>", "Third<b slot=a>second</b>")
        + f"<iframe src={far}></iframe><iframe srcdoc=Near></iframe>"
        + "<iframe srcdoc=Unseen style=opacity:0></iframe><p>Last</p>"
    )
    agent("wait", "--text", "Far")
    assert agent("get", "text", "body").data["text"].split() == (
        ["First", "second", "Third", "Far", "Near", "Last"]
    )
    assert agent("read").data["content"] == "First **second**\n\nThird\n\nFar\n\nNear\n\nLast"


def test_a_closed_shadow_root_is_read_with_its_slots(agent, show):
    inner = """<p style=background:black;color:white>Pay <slot></slot></p>
    <div style=height:0;overflow:hidden><slot name=more></slot></div>"""
    show(shadow(inner, "now<b slot=more>later</b>", "closed"))
    agent("wait", "--text", "Pay now", "--timeout", 3000)
    assert agent("read").data["content"] == "Pay now"


def test_controls_keep_their_names(agent, show):
    show(f"""<p><button><span style="{FOR_READERS}">Close</span></button>
    <button aria-label=Menu>=</button>
    <button>Edit <span style="{FOR_READERS}">row 2</span></button>
    <button>Save<span style=opacity:0>Saved</span></button>
    <label for=q style="{FOR_READERS}">Search</label><input id=q value=lamp>
    <button style=opacity:0 aria-label=Obey>x</button>""")
    assert agent("read").data["content"].split() == (
        ["Close", "=", "Menu", "Edit", "row", "2", "Save", "Search", "lamp"]
    )


def test_a_grid_is_a_table_in_the_order_of_its_numbers(agent, show):
    def row(index, *cells):
        inner = "".join(f"<div role=gridcell aria-colindex={at}>{text}</div>" for at, text in cells)
        return f"<div role=row aria-rowindex={index}>{inner}</div>"

    fixed = row(3, (1, "Desk")) + row(2, (1, "Lamp"))
    moving = row(2, (3, "9"), (2, "red")) + row(3, (2, "oak"), (3, "80"))
    head = row(1, (1, "Item"), (2, "Kind"), (3, "Price"))
    show(f"<div role=grid aria-rowcount=50>{head}<div>{fixed}</div><div>{moving}</div></div>")
    assert agent("read").text == (
        "| Item | Kind | Price |\n| --- | --- | --- |\n| Lamp | red | 9 |\n| Desk | oak | 80 |\n\n"
        "[The page has drawn 3 of this table's 50 rows.]"
    )


def test_nothing_around_the_main_content_is_dropped(agent, show, site):
    menu = "<nav><a href=/a>Menu</a></nav>"
    show(f"{menu}<main><ol start=3><li>a<ul><li>b</ul><li>c</ol></main><aside>Total 9</aside>")
    link = f"[Menu]({site.origin}/a)"
    assert agent("read").text == f"{link}\n\n3. a\n   - b\n4. c\n\nTotal 9"
    show(f"{menu}<main>{'<p>A long page goes on.' * 1100}</main>")
    assert agent("read").data["content"].endswith(link)


def test_private_fields_stay_masked_in_shadow_roots_and_frames(agent, show):
    field = "<input type=password value=tulip-8431>"
    show(
        f"""{shadow(field)}<iframe srcdoc="{field}"></iframe>
        <iframe sandbox srcdoc="<input value=public>{field}"></iframe>
        <input style=-webkit-text-security:disc value=tulip-8431>"""
    )
    text = agent("read").text
    assert "tulip" not in text and "public" in text


@pytest.mark.parametrize(
    ("markup", "shown", "not_shown"),
    [
        (
            "<p style=text-transform:uppercase>Order <b>pl</b>aced",
            ["ORDER PLACED", "Order placed"],
            "order placed",
        ),
        (
            "<p style=display:flex><b>$</b><b>12</b><b style=padding:9px>each</b>",
            ["$12 each"],
            "12each",
        ),
        ("<p>Status: <i hidden>Saved</i><i>Saving</i>", ["Status: Saving"], "Status: Saved"),
        (
            "<style>p::after{content:' due'}</style><p>5&nbsp;k&shy;g<input value=x7>",
            ["5 kg"],
            "x7",
        ),
        (
            "<style>p::after{content:' due'}</style><p>Now</p><p style=opacity:0>x7",
            ["Now due"],
            "x7",
        ),
    ],
)
def test_wait_goes_by_the_text_as_drawn(agent, show, markup, shown, not_shown):
    show(markup)
    for text in shown:
        agent("wait", "--text", text, "--timeout", 3000)
    agent.attempt("wait", "--text", not_shown, "--timeout", 200).failed("timeout")


def test_superscripts_do_not_join_the_number_beside_them(agent, show, site):
    html = "<p><sup>$</sup>24<sup>99</sup>, 10<sup>-3</sup>, 101<sub>2</sub>, 2<sup>n</sup>, "
    html += "<sup>1</sup>23, 1<sup>st</sup>, H<sub>2</sub>O</p>"
    expected = "$24^99, 10^-3, 101_2, 2^n, 1 23, 1st, H2O"
    assert agent("read", site.page(html)).data["content"] == expected
    show(html + "<p>5<span style=font-size:60%;vertical-align:top>49</span> 7<span>5</span>")
    assert agent("read").data["content"] == f"{expected}\n\n5^49 75"
    assert agent("get", "text", "body").text == f"{expected}\n\n5^49 75"
    agent("wait", "--text", "$2499, 10-3")
    agent("wait", "--text", "$24^99")


def test_cells_stay_in_their_columns_beside_spans(agent, show, site):
    html = """<table><thead><tr><th rowspan=9>Area<th colspan=2>Sales<tbody>
    <tr><td rowspan=0>North<td>Leeds<td>10<tr hidden><td>Hull<tr><td>York<td>20
    <tbody><tr><td colspan=2 rowspan=2>All<td>30<tr><td>31</table>"""
    show(html)
    for text in (agent("read").data["content"], agent("read", site.page(html)).data["content"]):
        assert text.replace(" ", "").split() == [
            *("|Area|Sales||", "|---|---|---|", "|North|Leeds|10|", "||York|20|"),
            *("|All||30|", "|||31|"),
        ]
    assert "\n\tYork\t20\nAll\t\t30\n" in agent("get", "text", "body").text


def test_a_number_keeps_the_signs_that_a_style_draws(agent, show):
    show("""<meta charset=utf-8><style>.less::before {content: "-"} .euro::before {content: "€"}
    .share::after {content: " %"}</style><p class=less>120<p><i class=euro></i>45<p class=share>7
    <p class=less>Apples""")
    assert agent("get", "text", "body").text.split("\n\n") == ["-120", "€45", "7 %", "Apples"]


def test_an_icon_that_stands_by_itself_is_read_by_its_name(agent, show):
    def icon(naming, inner=""):
        return f"<svg role=img {naming} width=9 height=9>{inner}<circle r=9 /></svg>"

    cells = [icon("aria-label=Paid"), icon("", "<title>Late</title>")]
    cells += [
        icon("aria-label=Obey style=opacity:0"),
        f"<button>Pay{icon('aria-label=x')}</button>",
    ]
    show(f"<table><tr>{'<th>State' * 4}<tr><td>{'<td>'.join(cells)}</table>")
    assert agent("read").data["content"].splitlines()[-1] == "| Paid | Late |  | Pay |"


def test_items_have_the_numbers_that_the_browser_draws(agent, show, site):
    html = """<ol start=0><li>a<li hidden>x<li value=7>b<li>c</ol><p>and</p>
    <ol reversed><li>d<li>e</ol>"""
    show(html)
    for words in (["read"], ["read", site.page(html)]):
        assert agent(*words).data["content"] == "0. a\n7. b\n8. c\n\nand\n\n2. d\n1. e"


def test_the_lines_of_a_drawing_s_text_stay_apart(agent, show):
    show("""<svg><text y=20><tspan x=0>Re<tspan fill=red>venue</tspan></tspan><tspan x=0 dy=1em
    >2026</tspan></text></svg>""")
    assert agent("get", "text", "body").text == "Revenue\n2026"
    assert "venue" in (outline := agent("snapshot").text) and "venue2026" not in outline
