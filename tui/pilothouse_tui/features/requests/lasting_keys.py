"""Spells out what each key that decides more than one request would allow or refuse."""

from textual.content import Content
from textual.widget import Widget

from pilothouse.protocol.state import RequestInfo
from pilothouse_tui.shell.status_text import MUTED, one_line
from pilothouse_tui.widgets.key_bar import Hint, hint_line

YES, NO = "$text-success", "$text-error"


def lasting_keys(widget: Widget, request: RequestInfo, width: int) -> list[Content]:
    """Return rows of at most `width` cells, with nothing cut. An observer gets none."""
    if request.kind != "approval":
        return []
    groups, agent = [], one_line(request.agent)
    session = Hint("{request.session}", "For this session", "approve('session')", YES)
    always = Hint("{request.always}", "Always", "approve('always')", YES)
    if request.grant and (keys := hint_line(widget, [session, always])):
        groups.append(Content.assemble(keys, (f": let {agent} ", MUTED), one_line(request.grant)))
    # The line above has named the site.
    site = Hint("{request.site}", "Trust the whole site", "approve('site')", YES)
    never = Hint("{request.never}", "Never allow this", "deny('always')", NO)
    read_only = Hint("{request.read-only}", "Keep session read-only", "deny('read-only')", NO)
    offers = {site: request.sites, never: request.grant, read_only: True}
    groups.append(hint_line(widget, [hint for hint, offered in offers.items() if offered]))

    rows: list[Content] = []
    for group in filter(None, groups):
        if rows and rows[-1].cell_length + 3 + group.cell_length <= width:
            rows[-1] += Content.styled(" · ", MUTED) + group
        else:
            rows += [row.rstrip() for row in group.wrap(max(width, 1))]
    return rows
