"""Adds the commands for cookies, storage, logins and emulation to the hub."""

from pilothouse.features.state import cookies, emulation, logins, state_files, web_storage
from pilothouse.pipeline.core import Feature


class StateFeature(Feature):
    verbs = (cookies, web_storage, state_files, logins, emulation)
