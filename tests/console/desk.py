"""An operator at the real console, and agents calling the same hub."""

import asyncio

from textual import events
from textual.keys import key_to_character

from tests.console.screen_text import screen_text, sees, until


class Desk:
    def __init__(self, pilot, hub, site):
        self._pilot, self._hub, self._site = pilot, hub, site
        self._calls = []
        self.app = pilot.app
        self.home = hub.home
        self.bells = 0
        self.app.bell = self._ring

    def _ring(self):
        self.bells += 1

    @property
    def text(self):
        return screen_text(self.app)

    async def sees(self, *texts):
        await sees(self.app, *texts)

    async def until(self, condition):
        await until(self.app, condition)

    async def press(self, *keys):
        await self._pilot.press(*keys)

    def burst(self, *keys):
        """Keys that arrive together, with no time for the console to react in between."""
        for key in keys:
            character = key if len(key) == 1 else key_to_character(key)
            self.app.post_message(events.Key(key, character))

    async def click_on(self, text):
        y, row = next((y, row) for y, row in enumerate(self.text.split("\n")) if text in row)
        await self._pilot.click(offset=(row.index(text) + 1, y))

    async def ready(self):
        """Wait until the request on display may be decided."""
        pane = self.app.screen.pane
        await self.until(lambda: pane.reading and pane.reading.takes_keys)

    async def decide(self, *keys):
        await self.ready()
        await self.press(*keys)

    async def take_helm(self):
        await self.press("t")
        await self.sees("YOU HAVE THE HELM")

    async def quit(self, key):
        self.burst(key)
        await self.until(lambda: self.app.return_code == 0)
        await self._leave()

    def start(self, *args, **more):
        """Begin an agent's call that will have to wait for the operator."""
        self._calls.append(asyncio.create_task(self.call(*args, **more)))
        return self._calls[-1]

    async def open(self, html, **more):
        result = await self.call("open", self.page(html), **more)
        assert result["success"], result["text"]
        await self.until(lambda: any(session.tabs for session in self.app.hub.sessions))
