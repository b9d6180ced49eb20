from tests.live.stage import anyio_backend, chromium, publish, visit  # noqa: F401
