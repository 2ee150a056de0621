"""One light's tree as a texel a node, for a shader to walk.

In the light's own frame a point is (x, y, z, w): for a bulb, its offset from the bulb and 1; for a
sun, its two coordinates across the light, 1, and its height toward it. A plane through the light
then has no w, and a face's can be scaled to have 1, which leaves a texel's fourth number for links.
Its whole part is how far on the back child is: 0 if that is lit, and -1 at a face, which is dark
behind. A half is added if the next node is the front child; otherwise the front is lit.
"""

import numpy as np

from xpy.bsp.shadows.casting import Tree
from xpy.bsp.shadows.growing import DARK
from xpy.bsp.shadows.vectors import Four, outer
from xpy.geometry.arrays import Array


def light_frame(light: Four) -> Array:
    """4x4, from the world."""
    frame = np.eye(4)
    if light[3]:
        frame[:3, 3] = np.negative(light[:3])
        return frame
    x, y, z = light[:3]
    u = np.array((0, z, -y) if abs(x) < 0.6 else (-z, 0, x))
    u = u / np.linalg.norm(u)
    v = y * u[2] - z * u[1], z * u[0] - x * u[2], x * u[1] - y * u[0]
    frame[:] = (*u, 0), (*v, 0), (0, 0, 0, 1), (x, y, z, 0)
    return frame


def pack(tree: Tree, light: Four) -> Array:
    """(n, 4) float32."""
    texels = np.empty((len(tree.planes), 4), np.float32)
    _pack(*tree, np.linalg.inv(light_frame(light)), texels)
    return texels


@outer
def _pack(planes: Array, children: Array, to_world: Array, texels: Array) -> None:
    for node in range(len(planes)):
        x = y = z = w = 0.0
        for row in range(4):
            x += planes[node, row] * to_world[row, 0]
            y += planes[node, row] * to_world[row, 1]
            z += planes[node, row] * to_world[row, 2]
            w += planes[node, row] * to_world[row, 3]
        front, back = children[node, 0], children[node, 1]
        scale = 1 / w if back == DARK else 1.0
        texels[node, 0], texels[node, 1], texels[node, 2] = x * scale, y * scale, z * scale
        texels[node, 3] = (back - node if back >= 0 else -(back == DARK)) + 0.5 * (front >= 0)
