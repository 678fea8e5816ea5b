"""The ways to fit the one model. Every file here is loaded, so a new method is one new file."""

import pkgutil
from importlib import import_module

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
