"""A ref is checked by reading only what lies around it, and a countdown does not make it stale."""

import pytest

from pilothouse.browser.snapshot.countdowns import differ_by_time

ROW = "<tr><td>Vessel {0}<td><button onclick='window.hit={0}'>Drop</button>"
CARD = "<div><h3>Vessel {0}</h3><button onclick='window.hit={0}'>Drop</button></div>"
FLAT = "Vessel {0} <button onclick='window.hit={0}'>Drop</button><br>"
# A reading asks the page for the private mark of each filled field that it comes to.
COUNTER = (
    """<script>let asked = 0; addEventListener('pilothouse-ask-mark', () => asked++)</script>"""
)


@pytest.mark.parametrize("item", [ROW, CARD, FLAT], ids=["rows", "cards", "flat"])
def test_a_ref_in_a_long_list_is_checked_without_reading_the_rest(agent, show, item):
    items = "".join(item.format(n) for n in range(800))
    wrapper = "table" if item is ROW else "div"
    # The commit gate reads the fields around a button, up to its dialog.
    dialog = f"<div role=dialog><{wrapper}>{items}</{wrapper}></div>"
    show(f"{COUNTER}{dialog}<p><input aria-label=Far value=away>")
    snapshot = agent("snapshot", "-i", "--full")
    assert (asked := agent.value("asked"))
    agent("click", snapshot.ref("button", "Drop", 300))
    assert agent.value("[hit, asked]") == [300, asked]
    agent.value(
        "{ const texts = document.createTreeWalker(document.body, 4);"
        "while (texts.nextNode()) if (texts.currentNode.data.trim() === 'Vessel 350') "
        "texts.currentNode.data = 'Vessel 9 ' }"
    )
    agent.attempt("click", snapshot.ref("button", "Drop", 350)).failed("stale-ref", "has changed")


def test_a_row_with_a_countdown_keeps_its_ref(agent, show):
    show("""<table><tr><td>Lot 7<td id=t>Ends in 5m 00s
    <td><button onclick="window.hit=1">Bid</button>
    </table><script>let n = 60;
    setInterval(() => t.textContent = `Ends in 4m ${--n}s`, 1000)</script>""")
    bid = agent("snapshot", "-i").ref("button", "Bid")
    agent("wait", "--fn", f"n < {agent.value('n')} - 1")
    agent("click", bid)
    assert agent.value("hit")


def test_a_ref_outlives_a_look_alike_in_a_dialog(agent, show):
    show("""<form><p><input aria-label=Text id=e></p><p id=s>No image</p></form>
    <div role=dialog id=d><input aria-label=Text>
    <button onclick="d.remove(); s.textContent='harbour'">Upload</button></div>""")
    text = agent("snapshot", "-i").ref("textbox", "Text")
    agent("click", "button")
    agent("fill", text, "Two")
    assert agent.value("e.value") == "Two"


@pytest.mark.parametrize(
    ("before", "after", "seconds", "is_same"),
    [
        ("Lot 7 04:59", "Lot 7 04:49", 10, True),
        ("Lot 7 1:00:03", "Lot 7 59:58", 5, True),
        ("Lot 7 ends in 2 minutes", "Lot 7 ends in 1 minute", 20, True),
        ("Lot 7 2d 3h 4m 5s", "Lot 7 2d 3h 3m 58s", 7, True),
        ("Code, resend in 29", "Code, resend in 25", 4, True),
        ("Build 3 running 00:12", "Build 3 running 00:15", 3, True),
        ("Lot 7 00:05", "Lot 7 00:00", 60, True),
        ("backup.tar 10%", "backup.tar 35%", 1, True),
        ("Discount 20%", "Discount 10%", 1, False),
        ("Lot 7 04:59", "Lot 8 04:58", 1, False),
        ("Lot 7 04:59", "Lot 7 02:10", 3, False),
        ("Dentist 10:30", "Dentist 10:31", 1, False),
        ("Invoice 1002", "Invoice 1001", 1, False),
        ("3 shirts", "2 shirts", 1, False),
        ("09:30", "09:29", 1, False),
        ("Massage 30 min", "Massage 45 min", 5, False),
    ],
)
def test_only_a_duration_that_kept_pace_with_the_clock_is_no_change(
    before, after, seconds, is_same
):
    assert differ_by_time(before, after, seconds) is is_same


def test_another_records_time_is_not_taken_for_a_countdown(agent, show):
    show("<ul><li><span id=t>Slot 10:57</span> <button>Book</button></ul>")
    book = agent("snapshot", "-i").ref("button", "Book")
    agent.value("t.textContent = 'Slot 10:56'")
    agent("snapshot", "-i")
    agent.attempt("click", book).failed("stale-ref", "has changed")
    agent("click", agent("snapshot", "-i").ref("button", "Book"))


def test_a_link_that_a_row_gains_under_the_mouse_leaves_its_refs(agent, show):
    show("""<table><tr><td><a href=#1 id=n>Tern</a><td id=c><td><button>Drop</button></table>""")
    drop = agent("snapshot", "-i").ref("button", "Drop")
    agent.value("c.innerHTML = '<a href=#edit>Edit</a>'")
    agent("hover", drop)
    agent.value("n.textContent = 'Gull'")
    agent.attempt("click", drop).failed("stale-ref", "has changed")


def test_a_grids_row_in_several_parts_is_one_record(agent, show):
    def part(cell):
        row = "<div role=row aria-rowindex={0} style='height: 30px'><p role=gridcell>{1}</div>"
        rows = "".join(row.format(n, cell.format(n)) for n in range(1, 41))
        return f"<div role=rowgroup>{rows}</div>"

    parts = part("<span id=n{0}>Vessel {0}</span>") + part("<button>Drop</button>")
    show(f"<div role=grid style='display: flex'>{parts}</div>")
    snapshot = agent("snapshot")
    assert snapshot.text.index("Drop") < snapshot.text.index("Vessel 2")
    agent("click", snapshot.ref("button", "Drop", 19))
    agent.value("n20.textContent = 'Vessel 60'")
    agent.attempt("click", snapshot.ref("button", "Drop", 19)).failed("stale-ref", "has changed")
