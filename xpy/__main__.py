"""`python -m xpy` is the `xpy` command."""

from xpy.cli import main

main()
