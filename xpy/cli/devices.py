"""`xpy devices ...`: the commands for trackers and other hardware."""

import typer

app = typer.Typer(no_args_is_help=True, help="Watch, calibrate, decode and emulate trackers.")
