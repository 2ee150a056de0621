"""An actor's whole clip at once, for what traces it or frames it."""

import numpy as np

from xpy.nodes.figures.actor import Actor
from xpy.nodes.figures.crowd import Crowd
from xpy.nodes.figures.layers import STANDING, Layer, Playing


def subject(actor: Actor) -> tuple[object, ...]:
    """What a survey depends on."""
    return (actor._player.take, actor._figure, actor.loop) if actor._player else ()


def placings(actor: Actor, times: np.ndarray) -> np.ndarray:
    """(times, joints + 1, 4, 4) as the clip alone would have them, along its route."""
    layer = _layer(actor)._replace(speed=1)
    crowd = Crowd([Playing(actor._figure, (layer,), STANDING, {})] * len(times))
    placed, offsets, turns = crowd.pose(times)
    if turns is not None:
        placed[:, :-1, :3] = turns[:, None] @ placed[:, :-1, :3]
    placed[:, :-1, :3, 3] += offsets[:, None]
    return placed


def joints(actor: Actor, times: np.ndarray) -> np.ndarray:
    """(times, points, 3): where its joints and their tips go."""
    rig, placed = actor._figure.rig, placings(actor, times)[:, :-1, :3]
    both = (
        np.einsum("tjab,jb->tja", placed[..., :3], it) for it in (rig.rest, rig.rest + rig.tips)
    )
    return np.concatenate([points + placed[..., 3] for points in both], 1)


def to_world(actor: Actor) -> np.ndarray:
    """From a survey to the world, such that the actor is at its own place on the route."""
    gone, matrix = _layer(actor)._replace(at=actor.time).travelled(0), np.eye(4)
    matrix[:3, :3] = actor._figure.scale * actor._figure.rig.yaw(-gone[3])
    matrix[:3, 3] = -matrix[:3, :3] @ gone[:3]
    return np.asarray(actor.world_matrix @ matrix)


def _layer(actor: Actor) -> Layer:
    take = actor._player.take
    return Layer(take.looped if actor.loop else take, carries=1)
