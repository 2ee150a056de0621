"""`xpy motion ...`: the commands for motion files."""

import typer

app = typer.Typer(no_args_is_help=True, help="Reads, converts, edits and shows motion capture.")
