from tests.harness.visitor import browser, visit  # noqa: F401
