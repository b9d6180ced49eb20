def pytest_configure(config):
    # `pytest_plugins` is allowed in test modules, but in no conftest.py below the root.
    config.pluginmanager.import_plugin("tests.console.fixtures")
