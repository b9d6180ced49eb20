"""Tasks, each with its status, its steps and how it ended."""

from textual.content import Content

from pilothouse.protocol.state import TaskInfo
from pilothouse_tui.shell.status_text import FAINT, MUTED, moment, one_line, spread, task_mark
from pilothouse_tui.widgets.lines import Line, text_lines
from pilothouse_tui.widgets.row_list import RowList

_STATUS_COLUMNS = 13


class TaskList(RowList[TaskInfo]):
    BORDER_TITLE = "Tasks"

    def identify(self, item: TaskInfo) -> str:
        return item.id

    def height_of(self, item: TaskInfo) -> int:
        return 2

    def draw(self, item: TaskInfo, width: int) -> list[Content]:
        status = task_mark(item).label.truncate(_STATUS_COLUMNS, pad=True)
        steps = Content.styled(f" {item.steps}/{item.max_steps} steps", MUTED)
        alarming = item.status == "failed"
        second = Content.assemble(
            " " * _STATUS_COLUMNS,
            (one_line(item.agent or "operator"), "$text-secondary"),
            (f" in {one_line(item.session)}  ", MUTED),
            (one_line(item.error or item.result or ""), "$text-error" if alarming else FAINT),
        )
        first = spread(status + Content.styled(one_line(item.instructions), "bold"), steps, width)
        return [first, second.truncate(width, ellipsis=True)]


def particulars(task: TaskInfo) -> list[Line]:
    """What a row leaves out or cuts off."""
    asked = " and ".join(f"the {who}" for who in task.paused_by)
    pause = f"By {asked}." + " It takes effect once the step has ended." * (task.status != "paused")
    waiting = task.status == "waiting_for_input"
    facts = [
        ("result", task.result, ""),
        ("cause", task.error, "$text-error" if task.status == "failed" else ""),
        ("pause", asked and pause, ""),
        ("waits", "For you: its request is on the main screen." * waiting, "$text-warning"),
        ("task", task.instructions, ""),
        ("started", f"{moment(task.created_at)}, as {task.id}", ""),
        ("model", task.model, ""),
    ]
    return [line for label, text, style in facts if text for line in text_lines(text, style, label)]
