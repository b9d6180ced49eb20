from pathlib import Path
from shutil import rmtree

import pytest

# Whatever is pressed, hovered or changed adds its data-is to the title. Healing reads neither.
EVENT_RECORDER = """<!doctype html><title>-</title><script>
for (const type of ["click", "input"]) document.addEventListener(type, (event) => {
  const is = event.composedPath().find((each) => each.dataset?.is)?.dataset.is;
  if (is && !top.document.title.endsWith(is)) top.document.title += " " + is;
}, true);
addEventListener("submit", (event) => event.preventDefault());
</script>"""


class Flow:
    """An agent that repeats one action on versions of a page."""

    def __init__(self, agent, site):
        self.agent, self.site = agent, site

    def show(self, html):
        self.agent("open", self.site.page(EVENT_RECORDER + html))

    def learn(self, html, *args):
        self.show(html)
        self.args = (*args, "--intent", "it")
        result = self.agent(*self.args)
        assert self.touched == ["target"]
        return result

    def repeat(self, html, *args, ms=10_000):
        self.show(html)
        return self.agent.attempt(*((*args, "--intent", "it") if args else self.args), timeoutMs=ms)

    def finds(self, html, *args):
        heal = self.repeat(html, *args).ok().details["heal"]
        assert self.touched == ["target"]
        return heal

    def refuses(self, html, *args):
        """Gives the reasons."""
        result = self.repeat(html, *args, ms=900)
        if result.category == "timeout":  # on a busy machine, one search may take longer
            result = self.repeat(html, *args)
        result.failed("target-unresolved")
        assert self.touched == []
        return [attempt["reason"] for attempt in result.details["heal"]["attempts"]]

    @property
    def touched(self):
        return self.agent("get", "title").data["title"].split()[1:]


@pytest.fixture
def flow(agent, site):
    yield Flow(agent, site)
    agent.attempt("intent", "forget", "it")  # a later site may get the same port


@pytest.fixture
def contract(hub):
    folder = Path(hub.home.contracts_folder)
    folder.mkdir()

    def write(toml, name="site.toml"):
        (folder / name).write_text('hosts = ["127.0.0.1"]\n' + toml)
        return folder / name

    yield write
    rmtree(folder)
