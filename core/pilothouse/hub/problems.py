"""What is wrong with the hub's files, as one list for `status`, `doctor` and the console."""

from pilothouse.base.text import encodable
from pilothouse.pipeline.core import Harbour
from pilothouse.storage.inspection import folder_problems


def review(harbour: Harbour) -> None:
    """Notice files that have changed under the hub, and bring `harbour.problems` up to date."""
    databases = (harbour.database, harbour.intents.database)
    harbour.clock.tick()
    harbour.config.refresh()
    harbour.helm.pauses.save()
    for database in databases:
        database.check_file()
    found = [
        *harbour.helm.pauses.problems,
        *harbour.journal.problems,
        *folder_problems(harbour.home),
        *harbour.vault.problems(),
        *(problem for database in databases for problem in database.problems),
        *harbour.recordings.problems,
    ]
    if (problems := list(map(encodable, found))) != harbour.problems:
        harbour.problems = problems
        harbour.beacon.flash()
