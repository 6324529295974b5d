"""The CPU time of a command."""

import os
import resource
import subprocess


def cpu_s(*command: object, **environment: str) -> float:
    """With that of any process that it starts."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(list(map(str, command)), env=os.environ | environment, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
