from textual.app import App
from textual.content import Content

from pilothouse_tui.widgets.row_list import RowList


class Shrinking(RowList):
    def height_of(self, item):
        return len(item)

    def draw(self, item, width):
        return list(map(Content, item))


async def test_an_item_that_has_shrunk_since_it_was_measured_leaves_a_blank_line():
    app, rows, item = App(), Shrinking(), ["session", "task"]
    async with app.run_test():
        await app.mount(rows)
        rows.show([item])
        item.pop()
        assert rows.render_line(1).text.strip("▎ ") == ""
