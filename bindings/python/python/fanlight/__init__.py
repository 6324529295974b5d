"""Daylight prediction for CAD and BIM.

>>> import fanlight
>>> fanlight.analyze("office.ifc", weather="site.epw").sensors["da"]
"""

from __future__ import annotations

import os
import sysconfig
from typing import TYPE_CHECKING, Any

from . import _native
from ._native import Cancelled, Error

if TYPE_CHECKING:
    from ._session import Mesh, Results, Session, analyze, check, plugins, tool

__all__ = ["Cancelled", "Error", "Mesh", "Results", "Session", "analyze", "check", "plugins", "tool"]


def __getattr__(name: str) -> Any:
    # Late, so that the command and its workers start without NumPy.
    if name not in __all__:
        raise AttributeError(f"module 'fanlight' has no attribute {name!r}")
    from . import _session

    return getattr(_session, name)


def _command_folder() -> str:
    """Where pip put the command: beside the package after `--target`, else with the user's or Python's scripts."""
    beside = os.path.join(os.path.dirname(os.path.dirname(__file__)), "bin")
    folders = [beside, sysconfig.get_path("scripts"), sysconfig.get_path("scripts", f"{os.name}_user")]
    name = "fanlight.exe" if os.name == "nt" else "fanlight"
    return next((folder for folder in folders if os.path.exists(os.path.join(folder, name))), folders[1])


_native.set_worker_folder(_command_folder())
