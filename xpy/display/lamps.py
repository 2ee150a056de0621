"""Chooses the lamps that light a Frame, and packs them for the shaders."""

from collections.abc import Callable
from typing import Any

import numpy as np

from xpy.display.tables import Uniforms
from xpy.geometry.arrays import Array
from xpy.geometry.colors import to_linear
from xpy.world.frame import Frame, Lamp, Placed

MOST_LAMPS = 32  # As in glsl/light.glsl.


class Lamps:
    def __init__(self, root: Any, warn: Callable[[str], None]) -> None:
        self._uniforms = Uniforms(root, lamps=MOST_LAMPS * 16, lamp_count=1, ambient=3)
        self._warn = warn
        self._warned = False

    def update(self, frame: Frame, head: Array) -> None:
        lamps = frame.all(Lamp)
        ambient = to_linear([frame.surroundings.ambient, *(lamp.item.ambient for lamp in lamps)])
        packed = _pack(lamps, head)
        packed = packed[packed[:, 1, :3].any(axis=1) & np.isfinite(packed).all(axis=(1, 2))]
        if len(packed) > MOST_LAMPS:
            if not self._warned:
                self._warned = True
                self._warn(
                    f"{len(packed)} lights are on, and only {MOST_LAMPS} can shine at once. "
                    "The brightest near the visitor are used."
                )
            best = np.argsort(-_importance(packed), kind="stable")[:MOST_LAMPS]
            packed = packed[np.sort(best)]
        self._uniforms.write(lamps=packed, lamp_count=len(packed), ambient=ambient.sum(axis=0))


def _pack(placed: list[Placed[Lamp]], head: Array) -> Array:
    """Four vec4s a lamp, as glsl/light.glsl reads them. Positions are measured from the head."""
    packed = np.zeros((len(placed), 4, 4))
    if not placed:
        return packed
    lamps = [each.item for each in placed]
    matrices = np.array([each.matrix[:3] for each in placed])
    local = np.array([not lamp.directional for lamp in lamps])
    turned = np.array([(lamp.position, lamp.spot_direction) for lamp in lamps])
    position, beam = np.einsum("lij,lkj->kli", matrices[:, :, :3], turned)
    packed[:, 0, :3] = np.where(
        local[:, None], position + matrices[:, :, 3] - head, _unit(position)
    )
    packed[:, 0, 3] = local
    packed[:, 1, :3] = to_linear([lamp.color for lamp in lamps])
    packed[:, 1, :3] *= [[lamp.intensity] for lamp in lamps]
    packed[:, 1, 3] = [1 / lamp.range if lamp.range > 0 else 0 for lamp in lamps] * local
    packed[:, 2, :3] = _unit(beam)
    packed[:, 2, 3] = [lamp.spot_spread < 180 for lamp in lamps] * local
    spread = np.radians([max(lamp.spot_spread, 0) for lamp in lamps])
    packed[:, 3, 0] = np.cos(spread)
    packed[:, 3, 1] = np.cos(spread * 0.9) + 1e-6
    packed[:, 3, 2] = [max(lamp.spot_exponent, 0) for lamp in lamps]
    return packed


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30))


def _importance(packed: Array) -> Array:
    """Brightness, lessened by distance from the head in units of the lamp's reach."""
    distance = np.linalg.norm(packed[:, 0, :3], axis=1) * packed[:, 0, 3]
    # Among lamps that never fade, the nearer still wins.
    ranges_away = distance * np.maximum(packed[:, 1, 3], 0.01)
    return np.asarray(abs(packed[:, 1, :3]).max(axis=1) / (1 + ranges_away**2))
