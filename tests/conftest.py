import os
import subprocess

# As the command does, and before numpy starts: its threads would only spin on small matrices.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, settings

import needs
from playing import Studio

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# No test may reach the screen or the loudspeakers of whoever runs it.
for variable in ("DISPLAY", "WAYLAND_DISPLAY"):
    os.environ.pop(variable, None)
os.environ["ALSOFT_DRIVERS"] = "null"


@pytest.fixture
def screen():
    """The name of an X display of this test's own."""
    xvfb = needs.program("Xvfb", "xvfb")
    ours, theirs = os.pipe()
    server = subprocess.Popen(
        # Left to choose, it would take :0, which programs assume is the desktop.
        [
            xvfb,
            f":{100 + os.getpid() % 30000}",
            "-displayfd",
            str(theirs),
            "-screen",
            "0",
            "1400x900x24",
            "-nolisten",
            "tcp",
        ],
        pass_fds=[theirs],
        stderr=subprocess.DEVNULL,
    )
    os.close(theirs)
    try:
        with os.fdopen(ours) as announcement:
            number = announcement.readline().strip()
        assert number, "Xvfb did not start"
        yield f":{number}"
    finally:
        server.terminate()
        server.wait()


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path)
