from tests.live.browser_fixtures import (  # noqa: F401
    anyio_backend,
    chromium,
    publish,
    visit,
)
