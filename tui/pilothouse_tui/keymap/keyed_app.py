"""An app in which every screen and widget follows the keymap, with no code of its own for that.

Textual's `set_keymap` does not serve. It runs after a text field has claimed its characters, so a
remapped letter would be swallowed; it drops the other bindings on a key; and it cannot remove one.
"""

from collections.abc import Mapping
from typing import Any

from textual import actions, events
from textual.app import App
from textual.binding import BindingsMap
from textual.dom import DOMNode
from textual.widget import Widget

from pilothouse_tui.keymap.catalogue import declared
from pilothouse_tui.keymap.keymap import Keymap

_READ_ONLY = "This console is read-only."


class KeyedApp(App[None]):
    keymap = Keymap()

    def use_keymap(self, keymap: Keymap) -> None:
        self.keymap = keymap
        self._rebind(self)
        for screen in self.screen_stack:
            for widget in screen.walk_children(Widget, with_self=True):
                self._rebind(widget)
                widget.refresh()
            screen.refresh_bindings()

    def _register_child(
        self, parent: DOMNode, child: Widget, before: int | None, after: int | None
    ) -> None:
        # Not on a message: the next key may be handled before any arrives.
        self._rebind(child)
        super()._register_child(parent, child, before, after)

    def _rebind(self, node: DOMNode) -> None:
        defaults = declared(type(node))
        if any(binding.id for binding in defaults):
            node._bindings = BindingsMap(self.keymap.apply(defaults))

    async def run_action(
        self,
        action: "str | actions.ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """A click or the palette may name an action whose key has been withheld."""
        if self.keymap.read_only:
            deed = (actions.parse(action) if isinstance(action, str) else action)[1:]
            bindings = declared(type(self.screen))
            ids = [each.id for each in bindings if actions.parse(each.action)[1:] == deed]
            if ids and all(map(self.keymap.withholds, ids)):
                self.notify(_READ_ONLY, severity="warning")
                return False
        return await super().run_action(action, default_namespace, namespaces)

    def on_key(self, event: events.Key) -> None:
        """Say why a key that works in other consoles does nothing in this one."""
        if self.keymap.read_only and event.key not in self.screen.active_bindings:
            usual = Keymap(self.keymap.chosen).apply(declared(type(self.screen)))
            if any(each.key == event.key and self.keymap.withholds(each.id) for each in usual):
                self.notify(_READ_ONLY, severity="warning")


def keymap_of(app: App[Any]) -> Keymap:
    return app.keymap if isinstance(app, KeyedApp) else Keymap()
