from textual.app import App
from textual.content import Content
from textual.events import MouseScrollUp

from pilothouse_tui.demo.screen_reader import screen_text, sees, until
from pilothouse_tui.widgets.row_list import RowList


class Shrinking(RowList):
    def identify(self, item):
        return item[0]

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


class Numbers(RowList):
    FOLLOWS_TAIL = True

    def draw(self, item, width):
        return [Content(f"row {item}")]


async def test_a_list_follows_its_tail_until_it_is_scrolled_and_then_holds_still():
    app, rows = App(), Numbers()
    async with app.run_test(size=(20, 5)) as pilot:
        await app.mount(rows)
        await pilot.pause()
        rows.show(range(100))
        await sees(app, "row 99")
        await until(app, lambda: rows.vertical_scrollbar.position == rows.max_scroll_y)
        for _ in range(5):
            rows.post_message(MouseScrollUp(rows, 1, 1, 0, 0, 0, False, False, False))
        await until(app, lambda: rows.scroll_y == 85)
        rows.show(range(30, 130))
        await pilot.pause()
        assert screen_text(app).split()[:2] == ["row", "85"]
        rows.action_jump(-1)
        rows.show(range(40, 140))
        await sees(app, "row 139")
