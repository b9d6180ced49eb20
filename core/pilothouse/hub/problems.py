"""What is wrong with the hub's files, as one list for `status`, `doctor` and the console."""

from pilothouse.base.text import encodable
from pilothouse.pipeline.core import Core
from pilothouse.storage.inspection import folder_problems


def review(core: Core) -> None:
    """Notice files that have changed under the hub, and bring `core.problems` up to date."""
    core.clock.tick()
    core.config.refresh()
    core.helm.pauses.save()
    core.database.check_file()
    found = [
        *core.helm.pauses.problems,
        *core.journal.problems,
        *folder_problems(core.home),
        *core.vault.problems(),
        *core.database.problems,
        *(problem for feature in core.features for problem in feature.problems()),
    ]
    if (problems := list(map(encodable, found))) != core.problems:
        core.problems = problems
        core.changes.notify()
