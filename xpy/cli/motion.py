"""`xpy motion ...`: the commands for motion files."""

import re

import typer

from xpy.cli.motion_curves import filter_, interpolate, reduce, resample
from xpy.cli.motion_edits import blend, displace, join, limit, loop, reach
from xpy.cli.motion_files import convert, info, positions
from xpy.cli.motion_markers import marker_set, markers, solve

app = typer.Typer(no_args_is_help=True, help="Read, convert, edit and show motion capture.")
for _panel, _commands in (
    (None, (info, positions, convert)),
    (
        "Editing",
        (filter_, resample, interpolate, reduce, displace, reach, limit, blend, join, loop),
    ),
    ("Markers", (marker_set, markers, solve)),
):
    for _command in _commands:
        _name = _command.__name__.strip("_").replace("_", "-")
        # Typer would keep the line breaks inside every paragraph but the first.
        _help = re.sub(r"(?<=\S)\n *(?=\S)", " ", _command.__doc__ or "")
        app.command(_name, help=_help, rich_help_panel=_panel)(_command)
