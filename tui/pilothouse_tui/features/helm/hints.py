"""Chooses the keys that the take-over screen names in its key bar and its border."""

from dataclasses import dataclass
from typing import Any

from textual.app import App

from pilothouse_tui.features.helm.takeover import TakeOverClient
from pilothouse_tui.keymap.key_labels import key_for
from pilothouse_tui.widgets.key_bar import Hint

_ACCENT = "$text-accent"
_CLOSE_UP = Hint("{helm.close-up}", "Close-up", "close_up", _ACCENT)
_SIGN_IN = Hint("{helm.sign-in}", "The site asks you to sign in", "sign_in", "$text-warning")


@dataclass(frozen=True)
class HelmHints:
    """Holds what decides the hints. At 80 columns, a hand-off's own keys fill the key bar."""

    leave: str  # the label of the key that gives the helm back
    asked: bool  # a hand-off is open
    returns_to_agent: bool
    has_pictures: bool
    sign_in_waits: bool

    def in_key_bar(self, app: App[Any], takeover: TakeOverClient) -> list[Hint]:
        """Return the key bar's hints, the most needed first."""
        give = "{helm.give-alt}/{helm.give}" if key_for(app, "helm.give-alt") else "{helm.give}"
        later = Hint("{helm.later}", "Finish later", "app.give_back(True)", _ACCENT)
        link = Hint("{helm.link}", "Pass to link", "pass_to_link", _ACCENT)
        return [
            Hint(give, self.leave, "give_back", _ACCENT),
            *_code_hints(takeover),
            *([_SIGN_IN] if self.sign_in_waits else []),
            *([later] if self.asked and self.returns_to_agent else []),
            *([link] if self.returns_to_agent else []),
            *([Hint("{helm.fail}", "Deny", "fail", "$text-error")] if self.asked else []),
            *([_CLOSE_UP] if self.has_pictures and not self.asked else []),
            Hint("{helm.help}", "Help", "help", _ACCENT),
            Hint("{helm.zoom-out}", "Zoom−", "zoom(False)", _ACCENT),
            Hint("{helm.zoom-in}", "Zoom+", "zoom(True)", _ACCENT),
            Hint("{helm.screenshot}", "Screenshot", "screenshot", _ACCENT),
            Hint("{helm.quit}", "Quit", "quit", _ACCENT),
        ]

    def in_border(self) -> list[Hint]:
        leave = self.leave
        ways_back = [
            Hint("{helm.give-read-only}", f"{leave}, read-only", "give_back_read_only", _ACCENT),
            Hint("{helm.give-note}", f"{leave}, with a note", "note", _ACCENT),
        ]
        return [
            *([_CLOSE_UP] if self.has_pictures and self.asked else []),
            *(ways_back if self.returns_to_agent else []),
        ]


def _code_hints(takeover: TakeOverClient) -> list[Hint]:
    if not takeover.warns_of_code:
        return []
    reload = Hint("enter", "Reload clean", "answer_code(True)", "$text-success")
    go_on = Hint("esc", "Go on anyway", "answer_code(False)", "$text-error")
    return [reload, go_on] if takeover.info.code == "removable" else [go_on]
