"""Adds the page commands to the hub."""

from pilothouse.features.page.verbs import (
    ask,
    choices,
    click,
    clipboard,
    connect,
    find,
    forms,
    keyboard,
    more,
    mouse,
    navigation,
    queries,
    scrolling,
    session,
    snapshot,
    tabs,
    transfers,
    wait,
)
from pilothouse.pipeline.core import Feature


class PageFeature(Feature):
    verbs = (
        navigation,
        snapshot,
        queries,
        more,
        click,
        forms,
        choices,
        keyboard,
        mouse,
        scrolling,
        transfers,
        clipboard,
        find,
        wait,
        tabs,
        ask,
        session,
        connect,
    )
