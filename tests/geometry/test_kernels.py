import os
import subprocess
import sys

CALLER = """
from xpy.geometry.kernels import kernel
from xpy.sums.callee import amount

@kernel
def total():
    return amount() + 1
"""
CALLEE = "from xpy.geometry.kernels import kernel\n@kernel\ndef amount():\n    return {}\n"
PROGRAM = "import xpy; xpy.__path__.append('.'); from xpy.sums.caller import total; print(total())"


def run(folder, amount, cache):
    (folder / "sums").mkdir(exist_ok=True)
    for name, text in {"caller": CALLER, "callee": CALLEE.format(amount)}.items():
        path = folder / f"sums/{name}.py"
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], cwd=folder, env=environment, capture_output=True, text=True
    )
    return done.stdout.strip(), done.stderr.count("Compiling")


def test_it_says_once_that_it_compiles_and_sees_an_edit_to_a_callee(tmp_path):
    assert run(tmp_path, 1, tmp_path / "cache") == ("2", 1)
    assert run(tmp_path, 1, tmp_path / "cache") == ("2", 0)
    assert run(tmp_path, 50, tmp_path / "cache") == ("51", 1)


def test_it_works_with_nowhere_to_keep_the_code(tmp_path):
    (tmp_path / "file").touch()
    assert run(tmp_path, 1, tmp_path / "file") == ("2", 1)
