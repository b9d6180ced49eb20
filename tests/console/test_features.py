"""What holds for every feature in the catalog, and for the state that features read."""

import pkgutil
from typing import Literal

import pytest

from pilothouse.base.home import Home
from pilothouse.protocol.state import Model
from pilothouse_tui import features
from pilothouse_tui.app import Console
from pilothouse_tui.demo.screen_reader import sees, until
from pilothouse_tui.features.catalog import FEATURES
from pilothouse_tui.keymap.defaults import default_bindings
from pilothouse_tui.keymap.key_labels import key_for
from pilothouse_tui.main.help import TOPICS
from pilothouse_tui.main.screen import MainScreen
from pilothouse_tui.textual_internals import declared_bindings
from tests.console.fixed_hub import FixedLink, request
from tests.harness.console import ConsoleDriver
from tests.harness.hub import Hub

KEYS = [key for feature in FEATURES for key in feature.keys]


class Weather(Model):
    event: Literal["weather"] = "weather"
    knots: int


def test_every_feature_folder_is_in_the_catalog():
    folders = [each.name for each in pkgutil.iter_modules(features.__path__) if each.ispkg]
    missing = [
        name
        for name in folders
        if getattr(getattr(features, name, None), "FEATURE", 0) not in FEATURES
    ]
    assert folders and not missing


def test_a_features_key_and_id_are_its_own():
    assert len({key.id for key in KEYS}) == len(KEYS)
    taken = [*declared_bindings(MainScreen), *declared_bindings(Console)]
    taken += [
        each for id, keys in default_bindings().items() if id.startswith("list.") for each in keys
    ]
    for key in KEYS:
        own = {binding.key for binding in taken if binding.id == key.id}
        assert {binding.id for binding in taken if binding.key in own} == {key.id}


async def test_each_key_opens_a_screen_that_has_help_and_a_way_back(monkeypatch, tmp_path):
    monkeypatch.setattr("pilothouse_tui.shell.hub_client.open_link", FixedLink().open)
    app = Console(Home(tmp_path))
    async with app.run_test() as pilot:
        await sees(app, "supervised", "orders")
        for key in KEYS:
            await pilot.press(default_bindings()[key.id][0].key)
            assert len(app.screen_stack) == 2, key_for(app, key.id)
            assert getattr(app.screen, "help_topic", "The console") in TOPICS
            await pilot.press("escape", "ctrl+right_square_bracket")
            assert len(app.screen_stack) == 1


@pytest.mark.parametrize("full_view", [False, True])
async def test_a_click_on_a_hand_offs_hint_opens_the_feature(
    full_view, monkeypatch, tmp_path, site
):
    link = FixedLink(requests=[request("r", "Please sign in.", "handoff")])
    monkeypatch.setattr("pilothouse_tui.shell.hub_client.open_link", link.open)
    hub = Hub(tmp_path)  # never started
    console = ConsoleDriver(Console(hub.home), hub.agent(), site)
    async with console.running((100, 24)):
        await console.sees("Take the helm")
        if full_view:
            await console.press("f")
        await console.click_on("Live link")
        await console.sees("Live link · orders", "Copy")
        await console.press("escape")
        await console.click_on("Take the helm")
        await console.sees("THE HELM")


async def test_the_latest_event_of_a_new_type_is_kept_until_the_hub_goes(monkeypatch, tmp_path):
    link = FixedLink()
    monkeypatch.setattr("pilothouse_tui.shell.hub_client.open_link", link.open)
    app, seen = Console(Home(tmp_path)), []
    async with app.run_test():
        await sees(app, "supervised")
        assert app.hub.latest(Weather) is None
        app.hub.changed.subscribe(app, lambda _: seen.append(app.hub.latest(Weather)))
        for knots in (12, 30):
            link.publish(Weather(knots=knots))
            await until(app, lambda knots=knots: Weather(knots=knots) in seen)

        monkeypatch.setattr("pilothouse_tui.shell.hub_client._RETRY_SECONDS", 3600)
        link.hang_up()
        await until(app, lambda: seen[-1] is None)
