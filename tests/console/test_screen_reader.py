"""Reading a console must not change what it shows."""

from textual.app import App
from textual.screen import ModalScreen
from textual.widgets import Static

from pilothouse_tui.demo.screen_reader import screen_text


async def test_the_screen_behind_a_dialog_is_read_and_stays_on_display():
    app = App()
    async with app.run_test() as pilot:
        await app.mount(Static("behind"))
        await app.push_screen(ModalScreen())
        await pilot.pause()
        app.screen.refresh()  # so that the reading is the first to paint it

        assert "behind" in screen_text(app)
        assert "behind" in app.export_screenshot()
