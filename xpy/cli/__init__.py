"""The `xpy` command."""

import io
import sys
from pathlib import Path


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Names may be in any script, and the terminal may not be.
            stream.reconfigure(errors="backslashreplace")
    match [word for word in sys.argv[1:] if word != "--json"]:
        # Editors check at every save, and importing typer would take a third of the time.
        case ["check", scene] if not scene.startswith("-"):
            from xpy.cli.report import report

            sys.exit(report(Path(scene), "--json" in sys.argv))
        case _:
            from xpy.cli.app import app

            app(prog_name="xpy")
