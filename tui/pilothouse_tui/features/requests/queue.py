"""Previews the requests that wait."""

from textual.content import Content
from textual.geometry import clamp

from pilothouse.protocol.state import RequestInfo
from pilothouse_tui.shell.purpose import FOLDER, claim_line, claim_rows, folder_name
from pilothouse_tui.shell.status_text import MUTED, name_column, one_line
from pilothouse_tui.widgets.key_bar import Hint, hint_line
from pilothouse_tui.widgets.label import set_border_title
from pilothouse_tui.widgets.row_list import RowList

_MOST_PREVIEWS = 4
_LEADS = {"approval": "", "handoff": "take the helm: ", "question": "asks: "}


class RequestQueue(RowList[RequestInfo]):
    """Draws a preview of each waiting request: one row, or two where there is room."""

    _is_roomy = False

    def show_position(self, other_session_selected: bool) -> None:
        """Show the position and the queue's keys in the border. A queue of one is hidden."""
        self.display = len(self.items) > 1
        keys = [Hint("{queue.previous}", "Previous", "queue(-1)")]
        if not other_session_selected:
            keys.append(Hint("{queue.next}", "Next", "queue(1)"))
        position = Content(f"{self.cursor + 1} of {len(self.items)}")
        set_border_title(self, subtitle=position + "  " + hint_line(self, keys))

    def fit(self, room: int) -> int:
        """Take up to `room` rows, though at least one, and return how many."""
        previews = min(len(self.items), _MOST_PREVIEWS)
        if (is_roomy := room >= 2 * previews) != self._is_roomy:
            self._is_roomy = is_roomy
            self.show(self.items)
        wanted = sum(sorted(map(self.height_of, self.items), reverse=True)[:previews])
        rows = clamp(room, 1, wanted)
        self.styles.max_height = rows + 1  # with the border
        return rows

    def identify(self, item: RequestInfo) -> str:
        return item.id

    def height_of(self, item: RequestInfo) -> int:
        return 2 if self._is_roomy and (item.goal or item.reason) else 1

    def draw(self, item: RequestInfo, width: int) -> list[Content]:
        row = name_column(item.session or item.agent, clamp(width // 6, 12, 20), "$text-secondary")
        folders = frozenset(each.folder for each in self.items)
        if widest := max(len(folder_name(each, folders)) for each in folders):
            columns = min(widest, max(width // 7, 4))
            row += " " + name_column(folder_name(item.folder, folders), columns, FOLDER)
        about = [item.commit.control, *item.commit.context] if item.commit else [item.body]
        row += Content.assemble(" ", (_LEADS[item.kind], MUTED), one_line(" · ".join(about)))
        if self.height_of(item) > 1:
            return [row, "  " + claim_rows(item, width - 2, 1)[0]]
        if claim := claim_line(item.reason or item.goal):
            room = max(width - 2 - claim.cell_length, width * 3 // 5)
            row = row.truncate(room, ellipsis=True) + "  " + claim
        return [row]
