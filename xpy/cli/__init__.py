"""The `xpy` command."""

import gc
import io
import os
import sys
from pathlib import Path


def main() -> None:
    # Our matrices are small, so numpy's worker threads would only spin and cost frames.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Names may be in any script, and the terminal may not be.
            stream.reconfigure(errors="backslashreplace")
    if sys.argv[1:2] and sys.argv[1].lower().endswith(".xp"):
        sys.argv.insert(1, "run")
    match [word for word in sys.argv[1:] if word != "--json"]:
        # Editors check at every save, and importing typer would take a third of the time.
        case ["check", scene] if not scene.startswith("-"):
            gc.disable()
            from xpy.cli.report import report

            status = report(Path(scene), "--json" in sys.argv)
            gc.freeze()
            sys.exit(status)
        case _:
            from xpy.cli.app import app

            app(prog_name="xpy")
