"""The pytest plug-in for commands that start pytest themselves, such as `make test`."""

from __future__ import annotations

import os
from typing import Any

from . import main, with_pytest


def pytest_addoption(pluginmanager: Any) -> None:
    # Taken out of the environment, so that a pytest which the tests start reports nothing.
    path = os.environ.pop("REGREEN_ORDERS", None)
    if path:
        pluginmanager.register(with_pytest.Plugin(*main.load(path), None))
