"""Ray casts against every triangle: what shadows are checked against."""

import numpy as np


def distances(triangles, starts, ways):
    """(rays, triangles): how many times its way each ray goes to meet each; infinite for a miss."""
    a, ab, ac = triangles[:, 0], *(triangles[:, i] - triangles[:, 0] for i in (1, 2))
    normals, moments = np.cross(ab, ac), np.cross(starts, ways)
    with np.errstate(all="ignore"):
        slope = -ways @ normals.T
        far = (starts @ normals.T - (a * normals).sum(1)) / slope
        u = (moments @ ac.T - ways @ np.cross(ac, a).T) / slope
        v = (ways @ np.cross(ab, a).T - moments @ ab.T) / slope
        return np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (abs(slope) > 1e-14), far, np.inf)


def is_lit(triangles, points, light):
    """`light` is (x, y, z, 0) toward a sun, or (x, y, z, 1) at a bulb."""
    far = distances(triangles, points, np.asarray(light[:3], float) - points * light[3])
    return ~((far > 1e-6) & (far < (1 if light[3] else np.inf))).any(axis=1)
