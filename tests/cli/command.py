"""Runs the real command."""

import os
import subprocess
import sys

XPY = [sys.executable, "-m", "xpy"]


def xpy(*arguments, cwd=None, **environment):
    return subprocess.run(
        [*XPY, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"COLUMNS": "200"} | environment,
        capture_output=True,
        encoding="utf-8",
        timeout=240,
    )
