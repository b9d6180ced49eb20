"""Lists the tasks, and lets the operator start, pause and cancel them."""

from pilothouse_tui.features.feature import FILTER_HELP, ConsoleFeature, HelpTopic, ScreenKey
from pilothouse_tui.features.tasks.notifications import announce_results
from pilothouse_tui.features.tasks.screen import TasksScreen

FEATURE = ConsoleFeature(
    keys=[
        ScreenKey(
            "T",
            "Tasks",
            "Start, pause and cancel tasks",
            id="app.tasks",
            opens=lambda ctx: TasksScreen(ctx.hub, ctx.selected),
        )
    ],
    help=[
        HelpTopic(
            "Tasks",
            "Instructions that a model carries out in a session.",
            {
                "{task.start}": "Start one in the session named under the list",
                "{tasks.previous-session} {tasks.next-session}": "Choose another session",
                "{task.pause} {task.cancel}": "Pause or resume; cancel",
                "{list.choose}": "Show it in full",
                **FILTER_HELP,
            },
        )
    ],
    on_start=announce_results,
)
