from tests.viewing.stage import anyio_backend, chromium, publish, visit  # noqa: F401
