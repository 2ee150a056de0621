"""Chooses between numpy and the compiled kernels, which take half a second to import."""

from types import ModuleType

LARGE_JOINT_FRAMES = 1_000_000
LARGE_BYTES = 16 * 2**20

_kernels: ModuleType | None = None


def use_kernels() -> None:
    """Turns to compiled code from now on, which makes single poses and small motions fast too."""
    global _kernels
    from xpy.motion import kernels

    _kernels = kernels


def kernels_for(is_large: bool) -> ModuleType | None:
    """The kernels, if they are loaded already or the job repays loading them."""
    if is_large and _kernels is None:
        use_kernels()
    return _kernels
