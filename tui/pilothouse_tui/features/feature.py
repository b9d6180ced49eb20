"""Defines what a feature can add to the console.

A feature is a folder whose `__init__.py` sets `FEATURE` to a `ConsoleFeature`, and whose name is
in `catalog.py`. Every `.tcss` file in the folder is loaded. The keys of the feature's own screens
are ordinary Textual `BINDINGS`; `keymap/defaults.py` describes how they are found.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple

from textual.app import App
from textual.binding import Binding
from textual.screen import Screen

from pilothouse.protocol.state import SessionInfo
from pilothouse_tui.keymap.shared_bindings import command
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.opener import Opener

# Rows that the help topics of most lists have.
SELECT_HELP = {"{list.up} {list.down}": "Select a row"}
FILTER_HELP = {"{list.filter}": "Filter; {screen.back} clears it"}


@dataclass(frozen=True)
class ScreenContext:
    """What the main screen passes to a feature when a key opens the feature's screen."""

    hub: HubClient
    opener: Opener
    selected: str | None  # the name of the selected session
    tab: str | None  # the tab that the operator picked; None stands for the active tab

    @property
    def session(self) -> str:
        """The name of the selected session, for a key that requires one."""
        assert self.selected is not None
        return self.selected


@dataclass(frozen=True)
class ScreenKey:
    """A key on the main screen that opens a screen. It is also an entry of the palette."""

    key: str  # the default, in Textual's names; it must be free on the main screen
    label: str  # in the footer and the palette
    tooltip: str  # in the palette and in `pilothouse keys`
    _: KW_ONLY
    id: str  # its name under `[keys]` in config.toml
    opens: Callable[[ScreenContext], Screen[Any]]
    requires: Literal["session", "gated session"] | None = None  # what must be selected
    in_footer: bool = True

    def binding(self, action: str) -> Binding:
        """Return this key as a Textual binding that runs `action`."""
        return command(self.key, action, self.label, self.tooltip, id=self.id, show=self.in_footer)

    def applies_to(self, session: SessionInfo | None) -> bool:
        """Whether the key is offered while `session` is selected."""
        if self.requires is None:
            return True
        return session is not None and (session.gated or self.requires == "session")


class HelpTopic(NamedTuple):
    """One page of the help. A screen names its page by the title, in its `help_topic`."""

    title: str
    about: str
    keys: Mapping[str, str]  # what each key does; `{key.id}` stands for the key with that id


@dataclass(frozen=True, kw_only=True)
class ConsoleFeature:
    """Everything that one feature adds to the console."""

    keys: Sequence[ScreenKey] = ()
    help: Sequence[HelpTopic] = ()
    on_start: Callable[[App[None], HubClient], None] | None = None  # runs before the first event
