"""Draws the helm's open prompt, under the page."""

from textual.content import Content
from textual.widget import Widget

from pilothouse_tui.features.helm.prompt import HelmPrompt
from pilothouse_tui.shell.status_text import MUTED, one_line
from pilothouse_tui.widgets.key_bar import Hint, hint_line
from pilothouse_tui.widgets.label import set_border_title

_CANDIDATE_ROWS = 3
_WIDEST_CANDIDATE = 36
_LONGEST_TEXT = 300


class PromptBox(Widget):
    """Shows a prompt. It never has the focus: keys reach a prompt in order with the page's."""

    def __init__(self) -> None:
        super().__init__()
        self.auto_links = False
        self.display = False
        self._prompt: HelmPrompt | None = None

    def show(self, prompt: HelmPrompt | None) -> None:
        self._prompt, self.display = prompt, prompt is not None
        if prompt and self.is_attached:
            hints = [
                Hint("enter", prompt.verb, "prompt_key('Enter')", "$text-success"),
                Hint("tab", prompt.tab_label, "prompt_key('Tab')"),
                Hint("esc", "Cancel", "prompt_key('Escape')", "$text-error"),
            ]
            keys = hint_line(self, (hint for hint in hints if hint.label))
            set_border_title(self, Content(one_line(prompt.title)), keys)
            self.refresh(layout=True)

    def render(self) -> Content:
        if not (prompt := self._prompt):
            return Content()
        width = max(self.screen.size.width - 6, 20)  # inside two borders and the padding
        lines = [_text(prompt.about, MUTED), _text(prompt.warning, "$text-warning")]
        label_width = max((len(field.label) + 1 for field in prompt.fields), default=0)
        for index, field in enumerate(prompt.fields):
            line = field.draw(width - label_width, focused=index == prompt.focus)
            lines.append(Content.styled(field.label.ljust(label_width), "bold") + line)
        lines += _candidate_rows(prompt, width)
        if prompt.waiting:
            lines.append(_text(prompt.progress, MUTED))
        else:
            lines.append(_text(prompt.problem, "$text-error"))
        return Content("\n").join(filter(None, lines))


def _text(text: str, style: str) -> Content:
    return Content.styled(one_line(text), style).truncate(_LONGEST_TEXT, ellipsis=True)


def _candidate_rows(prompt: HelmPrompt, width: int) -> list[Content]:
    """Lay out, in columns, the page of candidates that has the chosen one."""
    names = [Content(one_line(each)) for each in prompt.candidates]
    if not names:
        return []
    cell = min(max(name.cell_length for name in names), _WIDEST_CANDIDATE, width - 2)
    across = width // (cell + 2)
    size = across * _CANDIDATE_ROWS
    first = (prompt.chosen or 0) // size * size
    cells = [
        name.truncate(cell, ellipsis=True, pad=True).stylize(
            "reverse" if index == prompt.chosen else "$text-accent"
        )
        for index, name in enumerate(names[first : first + size], first)
    ]
    rows = [Content("  ").join(cells[at : at + across]) for at in range(0, len(cells), across)]
    if len(names) > size:
        rows.append(Content.styled(f"{first + 1}–{first + len(cells)} of {len(names)}", MUTED))
    return rows
