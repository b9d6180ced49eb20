"""Applies the keymap to every screen and widget, so that none needs code of its own for that.

Textual's `set_keymap` is not enough. It runs after a text field has claimed its characters, so a
remapped letter would be swallowed. It also drops the other bindings on a key, and cannot remove
one.
"""

from collections.abc import Mapping
from typing import Any

from textual import actions, events
from textual.app import App
from textual.dom import DOMNode
from textual.widget import Widget

from pilothouse_tui.keymap.keymap import Keymap
from pilothouse_tui.textual_internals import RegisterHookApp, declared_bindings, replace_bindings

_READ_ONLY = "This console is read-only."


class KeyedApp(RegisterHookApp):
    """An app whose bindings follow its `keymap`."""

    keymap = Keymap()

    def use_keymap(self, keymap: Keymap) -> None:
        """Switch to another keymap, and rebind every screen and widget that exists."""
        self.keymap = keymap
        self._rebind(self)
        for screen in self.screen_stack:
            for widget in screen.walk_children(Widget, with_self=True):
                self._rebind(widget)
                widget.refresh()
            screen.refresh_bindings()

    def before_register(self, widget: Widget) -> None:
        self._rebind(widget)

    def _rebind(self, node: DOMNode) -> None:
        defaults = declared_bindings(type(node))
        if any(binding.id for binding in defaults):
            replace_bindings(node, self.keymap.apply(defaults))

    async def run_action(
        self,
        action: "str | actions.ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Run an action, unless this console is read-only and withholds the action's key.

        Removing the key is not enough, since a click or the palette can still name the action.
        """
        if self.keymap.read_only:
            call = (actions.parse(action) if isinstance(action, str) else action)[1:]
            bindings = declared_bindings(type(self.screen))
            ids = [each.id for each in bindings if actions.parse(each.action)[1:] == call]
            if ids and all(map(self.keymap.withholds, ids)):
                self.notify(_READ_ONLY, severity="warning")
                return False
        return await super().run_action(action, default_namespace, namespaces)

    async def action_run_key(self, id: str) -> None:
        """Do what the key with this id does on the current screen."""
        bindings = declared_bindings(type(self.screen))
        if binding := next((each for each in bindings if each.id == id), None):
            await self.run_action(binding.action, self.screen)

    def on_key(self, event: events.Key) -> None:
        """Explain why a key that works for an operator does nothing in a read-only console."""
        if self.keymap.read_only and event.key not in self.screen.active_bindings:
            usual = Keymap(self.keymap.chosen).apply(declared_bindings(type(self.screen)))
            if any(each.key == event.key and self.keymap.withholds(each.id) for each in usual):
                self.notify(_READ_ONLY, severity="warning")


def keymap_of(app: App[Any]) -> Keymap:
    """Return an app's keymap, or the default one if the app is a plain Textual app."""
    return app.keymap if isinstance(app, KeyedApp) else Keymap()
