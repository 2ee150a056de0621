"""What tests need from the machine, and what happens when it is not there."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def lacking(what):
    """Skips for lack of a system package. CI installs them all, so there it fails."""
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide {what}")
    pytest.skip(f"needs {what}")


def program(name, package):
    return shutil.which(name) or lacking(f"the program {name} (package {package})")


def shared(relative):
    """Real files that are not ours to ship, kept beside the clone."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"needs the sample files in ../shared/{relative}")
    return path
