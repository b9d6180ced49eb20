"""What the screens with a list share: the filter."""

from textual.screen import Screen

from pilothouse_tui.widgets.footer import FilterField
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.rows import Rows


class ListScreen(Screen[None]):
    AUTO_FOCUS = "RowList"

    @property
    def filtered(self) -> Rows:
        """The pane that the filter is for."""
        return self.query_one(RowList)

    @property
    def typing(self) -> bool:
        return self.query_one("Footer").has_class("-filtering")

    def action_filter(self) -> None:
        self.query_one(FilterField).open(self.filtered)

    async def action_leave_filter(self, keep: bool) -> None:
        await self.query_one(FilterField).action_leave(keep)

    def action_back(self) -> None:
        narrowed = [rows for rows in self.query(Rows) if rows.words]
        for rows in narrowed:
            rows.narrow("")
        self.refresh_bindings()
        if not narrowed:
            self.leave()

    def leave(self) -> None:
        self.dismiss()
