"""Draws the browser's address bar and tabs on the take-over screen."""

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from pilothouse.protocol.state import TabInfo
from pilothouse_tui.shell.status_text import MUTED, one_line, tab_title
from pilothouse_tui.widgets.key_bar import Hint, hint_line
from pilothouse_tui.widgets.lines import StyledLine, url_styles

_NAVIGATION_HINTS = (
    Hint("{helm.back}", "←", "travel('back')", "$text-accent"),
    Hint("{helm.forward}", "→", "travel('forward')", "$text-accent"),
    Hint("{helm.reload}", "↻", "travel('reload')", "$text-accent"),
    Hint("{helm.address}", "", "address", "$text-accent"),
)
_TAB_WIDTHS = (10, 28)


class AddressBar(Widget):
    """Shows the URL with its host highlighted, and the navigation keys."""

    def __init__(self) -> None:
        super().__init__()
        self.auto_links = False
        self._url = ""

    def show(self, url: str) -> None:
        if (url := one_line(url)) != self._url:
            self._url = url
            self.refresh()

    def render(self) -> Content:
        url = StyledLine(self._url, url_styles(self._url)).cut(0, len(self._url))
        address = url.stylize(Style.from_meta({"@click": "screen.address"}))
        return hint_line(self, _NAVIGATION_HINTS) + " " + address


class TabStrip(Widget):
    """Shows the session's tabs, each clickable, if there is more than one."""

    def __init__(self) -> None:
        super().__init__()
        self.auto_links = False
        self._tabs: list[TabInfo] = []

    def show(self, tabs: list[TabInfo]) -> None:
        self._tabs, self.display = tabs, len(tabs) > 1
        self.refresh()

    def render(self) -> Content:
        strip = hint_line(self, [Hint("{helm.next-tab}", "Tab", "next_tab", "$text-accent")]) + " "
        room = self.size.width - strip.cell_length
        narrowest, widest = _TAB_WIDTHS
        width = max(min(room // max(len(self._tabs), 1), widest), narrowest)
        active = next((index for index, tab in enumerate(self._tabs) if tab.active), 0)
        first = max(active + 1 - room // width, 0)
        for index, tab in enumerate(self._tabs[first:], first):
            title = Content(f" {'▸' if tab.active else '·'} {tab_title(tab)}")
            label = title.truncate(width - 1, ellipsis=True) + " "
            label = label.stylize("bold on $accent 25%" if tab.active else MUTED)
            strip += label.stylize(Style.from_meta({"@click": f"screen.tab({index})"}))
        return strip
