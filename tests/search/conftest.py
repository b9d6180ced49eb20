"""Local stand-ins for Exa and Brave, which are paid services."""

import json

import pytest

EXA_PATH, BRAVE_PATH = "/search", "/res/v1/web/search"


class Providers:
    KEY = "k3y/of+the=provider"

    def __init__(self, site):
        self.site = site

    def settings(self, **overrides):
        """The [search] table. Its base URLs are always the mock's."""
        given = {"exa_api_key": self.KEY, "brave_api_key": self.KEY, **overrides}
        given |= {"exa_base_url": self.site.origin, "brave_base_url": self.site.origin}
        lines = [f"{key} = {json.dumps(value)}" for key, value in given.items() if value != ""]
        return "\n".join(["[search]", *lines, ""])

    def answer(self, name, reply, status=200, **headers):
        body = reply if isinstance(reply, str | bytes) or callable(reply) else json.dumps(reply)
        headers = {"Content-Type": "application/json", **headers}
        path = EXA_PATH if name == "exa" else BRAVE_PATH
        self.site.page(body, path, status=status, headers=headers)


@pytest.fixture
def providers(site):
    return Providers(site)
