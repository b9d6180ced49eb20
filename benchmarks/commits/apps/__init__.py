"""One module for each app. Its name is the app's name, and its `APP` is an `App`."""

import importlib
import pkgutil

from ..app import App


def discover() -> dict[str, App]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    return {name: importlib.import_module(f"{__name__}.{name}").APP for name in names}
