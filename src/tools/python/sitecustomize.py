"""Python imports this as it starts. It has to parse in any version, since a step may start any."""

import os
import sys


def install_hooks() -> None:
    folder = os.environ.get("REGREEN_HOOKS")
    if sys.version_info < (3, 9):  # noqa: UP036
        return
    if folder:
        from regreen_driver import hooks

        hooks.install(folder)
    elif "REGREEN_TRACE" in os.environ:
        from regreen_driver.tracing import Tracer

        Tracer.start_in_child()


def give_way() -> None:
    """Leaves `sys.path` as it would have been, and runs the `sitecustomize` that this one hides."""
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if entry != here]
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = own


install_hooks()
give_way()
