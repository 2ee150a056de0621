"""Finds where a device stands in the room, from known points that a sensor has touched."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from xpy.devices.rigfile import RigFile
from xpy.geometry.arrays import Array
from xpy.geometry.matrices import nearest_rotation
from xpy.geometry.rotations import to_euler

# Points nearer than this to one line leave the turn about that line to the tracker's noise.
_LEAST_SPREAD = 0.05


class CalibrationError(Exception):
    """Says what the operator should do differently."""


class Placement(NamedTuple):
    position: Array
    rotation: Array
    misses: Array
    """How far each touch then is from its point, in metres."""


def vet_points(points: ArrayLike) -> None:
    if len(np.asarray(points)) < 3 or _spread(points) < _LEAST_SPREAD:
        raise CalibrationError("it takes three or more points that are well off one line")


def fit(touches: ArrayLike, points: ArrayLike, tolerance: float) -> Placement:
    """The rigid motion, by least squares, that takes the device's `touches` to the `points`."""
    vet_points(points)
    theirs, ours = np.asarray(touches, float), np.asarray(points, float)
    placement = _fit(theirs, ours)
    if placement.misses.max() <= tolerance:
        return placement
    scale = np.linalg.norm(theirs - theirs.mean(0)) / np.linalg.norm(ours - ours.mean(0))
    if scale < 1e-2:
        cause = "the sensor did not move between the points"
    elif _fit(theirs / scale, ours).misses.max() <= tolerance:
        cause = f"the device measures {scale:.3g} times the true lengths; check its units"
    elif _fit(theirs * (-1, 1, 1), ours).misses.max() <= tolerance:
        cause = "the touches are the points' mirror image; check the signs and the hemisphere"
    else:
        worst = int(placement.misses.argmax())
        cause = (
            f"point {worst + 1} is missed by {placement.misses[worst] * 1000:.0f} mm; "
            "check the points and their order, or raise --tolerance"
        )
    raise CalibrationError(cause)


def rig_keys(placement: Placement) -> dict[str, list[float]]:
    # Adding zero turns -0.0 into 0.0.
    return {
        "position": (placement.position.round(4) + 0.0).tolist(),
        "rotate": (to_euler(placement.rotation).round(3) + 0.0).tolist(),
    }


def save(file: RigFile, device: str, placement: Placement) -> None:
    def edit(document: Any) -> None:
        for table in document.get("device", ()):
            if str(table.get("name")).strip() == device:
                # Comments at a table's end are about the next, and stay below any new key.
                body, tail = table.value.body, []
                while body[-1][0] is None:
                    tail.append(body.pop())
                table.update(rig_keys(placement))
                body.extend(reversed(tail))
                return
        raise CalibrationError(f'the rig no longer has the device "{device}"')

    # Read afresh, since it may have been edited while the points were touched.
    RigFile(file.path).rewrite(edit)


def _fit(theirs: Array, ours: Array) -> Placement:
    rotation = nearest_rotation((ours - ours.mean(0)).T @ (theirs - theirs.mean(0)))
    position = ours.mean(0) - rotation @ theirs.mean(0)
    misses = np.linalg.norm(theirs @ rotation.T + position - ours, axis=1)
    return Placement(position, rotation, misses)


def _spread(points: ArrayLike) -> float:
    given = np.asarray(points, float)
    return float(np.linalg.svd(given - given.mean(0), compute_uv=False)[1])
