"""Sets everything up, then runs the demo or `xpy ARGUMENTS`: `python tools/run.py [ARGUMENTS]`."""

import os
import subprocess
import sys

from environment import DRAWING, PYTHON, advise, install, missing


def main() -> int:
    if not install():
        return 1
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in _OF_XPY):
        arguments.insert(0, "demo")
    if arguments[0] in ("demo", "run") or arguments[0].lower().endswith(".xp"):
        advise(missing(DRAWING), "To see pictures")
        advise(missing({"asound": "libasound2"}) if os.environ.get("DISPLAY") else [], "For sound")
    command = [str(PYTHON), "-m", "xpy", *arguments]
    if os.name == "posix":
        # In its place, so that signals reach xpy itself.
        os.execv(command[0], command)
    return subprocess.call(command)


_OF_XPY = ("-h", "--help", "--version")

if __name__ == "__main__":
    sys.exit(main())
