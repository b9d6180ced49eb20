"""The list of the hub's features."""

from functools import cache

from pilothouse.base.home import Home
from pilothouse.features.about.feature import AboutFeature
from pilothouse.features.capture.feature import CaptureFeature
from pilothouse.features.commits.feature import CommitsFeature
from pilothouse.features.diagnosis.feature import DiagnosisFeature
from pilothouse.features.electron.feature import ElectronFeature
from pilothouse.features.export.feature import ExportFeature
from pilothouse.features.healing.feature import HealingFeature
from pilothouse.features.links.feature import LinksFeature
from pilothouse.features.managed.feature import ManagedFeature
from pilothouse.features.notify.feature import NotifyFeature
from pilothouse.features.page.feature import PageFeature
from pilothouse.features.phone.feature import PhoneFeature
from pilothouse.features.read.feature import ReadFeature
from pilothouse.features.recording.feature import RecordingFeature
from pilothouse.features.scripts.feature import ScriptsFeature
from pilothouse.features.search.feature import SearchFeature
from pilothouse.features.sources.feature import SourcesFeature
from pilothouse.features.state.feature import StateFeature
from pilothouse.features.tasks.feature import TasksFeature
from pilothouse.features.timeline.feature import TimelineFeature
from pilothouse.features.watching.feature import WatchingFeature
from pilothouse.pipeline.core import Core, Feature
from pilothouse.pipeline.verbs.table import fill_table

# A feature comes after those whose services its `__init__` uses. Help lists verbs in this order.
FEATURES: tuple[type[Feature], ...] = (
    PageFeature,
    CommitsFeature,
    ReadFeature,
    SearchFeature,
    HealingFeature,
    ScriptsFeature,
    CaptureFeature,
    RecordingFeature,
    ExportFeature,
    TimelineFeature,
    DiagnosisFeature,
    SourcesFeature,
    StateFeature,
    LinksFeature,
    PhoneFeature,
    ManagedFeature,
    TasksFeature,
    ElectronFeature,
    WatchingFeature,
    NotifyFeature,
    AboutFeature,
)


@cache
def load_verbs() -> None:
    """Fills the command table, which parsing and help need even where no hub runs."""
    fill_table([module for feature in FEATURES for module in feature.verbs])


def create_core(home: Home) -> Core:
    """Opens a home folder's state, with every feature added."""
    load_verbs()
    core = Core(home)
    core.features = [feature(core) for feature in FEATURES]
    return core
