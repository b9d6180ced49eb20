"""Defines the base of the screens that have a list and a filter."""

from textual.screen import Screen

from pilothouse_tui.widgets.footer import FilterField
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.rows import Rows


class ListScreen(Screen[None]):
    """Handles the `FILTER` and `LIST_BACK` keys. A subclass must compose a `Footer`."""

    AUTO_FOCUS = "RowList"

    @property
    def filtered(self) -> Rows:
        """The pane that the filter applies to."""
        return self.query_one(RowList)

    @property
    def typing(self) -> bool:
        """Whether the filter's field is open."""
        return self.query_one("Footer").has_class("-filtering")

    def action_filter(self) -> None:
        self.query_one(FilterField).open(self.filtered)

    async def action_leave_filter(self, keep: bool) -> None:
        await self.query_one(FilterField).action_leave(keep)

    def action_back(self) -> None:
        """Clear the filters, or leave the screen if there are none."""
        filtered = [rows for rows in self.query(Rows) if rows.words]
        for rows in filtered:
            rows.set_filter("")
        self.refresh_bindings()
        if not filtered:
            self.leave()

    def leave(self) -> None:
        self.dismiss()
