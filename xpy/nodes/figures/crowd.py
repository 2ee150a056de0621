"""Poses all the actors that share a rig at once, in a number of calls that does not grow."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from xpy.motion import rotate
from xpy.motion.retarget import Rig, limited
from xpy.nodes.figures.figure import Seats
from xpy.nodes.figures.layers import Playing, eased, lapped, skidded

_EYE = np.eye(4)[..., None]
_PAIRS = [(a, b) for a in range(4) for b in range(a, 4)]


class _Depth(NamedTuple):
    """The layers that lie equally high in their actors' piles."""

    slots: np.ndarray
    actors: np.ndarray
    masks: np.ndarray
    """(layers, joints)"""


class Crowd:
    """All that can be is worked out here, once, for as long as nobody's plans change."""

    def __init__(self, playings: Sequence[Playing]) -> None:
        self.playings = playings
        self._rig = rig = playings[0].figure.rig
        # A slot for each layer of each actor, with those of one take side by side.
        slots = [(n, d, it) for n, each in enumerate(playings) for d, it in enumerate(each.layers)]
        order = {take: n for n, take in enumerate(dict.fromkeys(it.take for _, _, it in slots))}
        slots.sort(key=lambda slot: order[slot[2].take])
        self._actors, depths = np.array([slot[:2] for slot in slots]).T
        layers = [layer for _, _, layer in slots]
        self._runs, start = [], 0
        for take, run in groupby(layer.take for layer in layers):
            self._runs.append((take, slice(start, start := start + len(list(run)))))
        counts = [run.stop - run.start for _, run in self._runs]
        facts = [(take.rate, len(take.rows) - 1, *take.route[-1]) for take, _ in self._runs]
        facts_of = np.repeat(np.array(facts), counts, 0)
        self._rates, self._lasts, self._laps = facts_of[:, 0], facts_of[:, 1], facts_of[:, 2:]
        numbers = np.array([layer[2:] for layer in layers], float).T
        self._at, self._since, self._speed, loops, self._began, self._ends = numbers[:6]
        self._fade = np.maximum(numbers[6], 1e-9)
        self._weight, self._carries, self._veers = numbers[7:]
        self._loops = (loops > 0) & (self._lasts > 0)
        self._depths = []
        for depth in range(depths.max() + 1):
            chosen = np.flatnonzero(depths == depth)
            chosen = chosen[self._actors[chosen].argsort()]
            branches = [layers[slot].branch for slot in chosen.tolist()] if depth else []
            masks = np.array([_mask(len(rig), branch) for branch in branches])
            self._depths.append(_Depth(chosen, self._actors[chosen], masks))
        self._journeys = [
            np.array(each) for each in zip(*(p.journey for p in playings), strict=True)
        ]
        veers = (self._laps[:, 3] * self._carries).any()
        self._into = np.linalg.pinv(self._journeys[1]) if veers else None
        self._read_bends()
        self._read_seats()

    def pose(self, clocks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """Each actor's placings, (actors, joints + 1, 4, 4), offset and turn, unless none veers."""
        now = clocks[self._actors]
        rows, travelled = self._sample(now)
        local = _local(self._rig, self._mix(rows, now))
        if len(self._bent[0]):
            self._bend(local.transpose(0, 3, 1, 2))
        anchors, axes, skids, began, fade, headings = self._journeys
        gone = np.column_stack([skids * skidded(clocks - began, fade)[:, None], headings])
        for depth in self._depths:
            gone[depth.actors] += travelled[depth.slots]
        turns = None if self._into is None else axes @ self._rig.yaw(gone[:, 3]) @ self._into
        return _chained(self._rig, local), anchors + (axes @ gone[:, :3, None])[..., 0], turns

    def seated(self, placed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The offsets and turns of the nodes in `seats`."""
        seats, actors = self.seats, self._sitters
        assert seats
        return seats.moves(placed[actors, seats.joints], placed[actors, seats.above])

    def _sample(self, now: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        frames = (self._at + (now - self._since) * self._speed) * self._rates
        laps = np.where(self._loops, frames // np.maximum(self._lasts, 1), 0)
        frames = np.minimum(frames - laps * self._lasts, self._lasts)
        before = frames.astype(np.intp)
        share = (frames - before)[:, None]
        both = before[:, None] + (0, 1)
        rows = np.empty((len(now), 2, self._runs[0][0].rows.shape[1]), np.float32)
        routes = np.empty((len(now), 2, 4))
        for take, run in self._runs:
            take.rows.take(both[run], 0, rows[run], "clip")
            take.route.take(both[run], 0, routes[run], "clip")
        mixed = rows[:, 1] - rows[:, 0]
        mixed *= share.astype(np.float32)
        mixed += rows[:, 0]
        part = routes[:, 0] + (routes[:, 1] - routes[:, 0]) * share
        route = lapped(self._rig, self._laps, part, laps, self._veers)
        return mixed, route * self._carries[:, None]

    def _mix(self, rows: np.ndarray, now: np.ndarray) -> np.ndarray:
        """Each layer over those below, the shorter way round."""
        if len(self._depths) == 1 and len(self._runs) == 1:
            return rows
        mixed: np.ndarray = rows[self._depths[0].slots]
        joints = len(self._rig)
        if len(self._depths) == 1:
            return mixed
        shown = np.minimum(now - self._began, self._ends - now) / self._fade
        weights = (eased(shown + 1e-6 / self._fade) * self._weight).astype(np.float32)
        for slots, actors, masks in self._depths[1:]:
            below, above, shares = mixed[actors], rows[slots], masks * weights[slots, None]
            products = (below * above)[:, : 4 * joints].reshape(-1, joints, 4)
            dots = products[..., 0] + products[..., 1] + products[..., 2] + products[..., 3]
            moved = shares[:, self._rig.movable].repeat(3, 1)
            above *= np.hstack([np.copysign(shares, dots).repeat(4, 1), moved])
            below *= 1 - np.hstack([shares.repeat(4, 1), moved])
            mixed[actors] = below + above
        return mixed

    def _read_bends(self) -> None:
        bent = [(j, n, it) for n, each in enumerate(self.playings) for j, it in each.bends.items()]
        bent.sort(key=lambda each: each[2].limits is None)
        self._bent = tuple(np.array([each[column] for each in bent], int) for column in (0, 1))
        self._turns = np.array([bend.turn for _, _, bend in bent])
        self._slides = np.array([bend.slide for _, _, bend in bent])
        held = [bend for _, _, bend in bent if bend.limits is not None]
        self._axes = np.array([bend.axes for bend in held])
        self._limits = np.array([bend.limits for bend in held])

    def _bend(self, local: np.ndarray) -> None:
        """What is turned by hand adds to the clip, and limits hold the two together."""
        chosen = local[self._bent].astype(float)
        turns = chosen[:, :3, :3] @ self._turns
        if count := len(axes := self._axes):
            own = limited(axes.mT @ turns[:count] @ axes, self._limits[:, 0], self._limits[:, 1])
            turns[:count] = axes @ own @ axes.mT
        pivots = self._rig.rest[self._bent[0], :, None]
        chosen[:, :3, 3] += self._slides + ((chosen[:, :3, :3] - turns) @ pivots)[..., 0]
        chosen[:, :3, :3] = turns
        local[self._bent] = chosen

    def _read_seats(self) -> None:
        seated = [(n, it) for n, each in enumerate(self.playings) if (it := each.figure.seats)]
        self.seats: Seats | None = None
        if seated:
            nodes, *arrays = zip(*(seats for _, seats in seated), strict=True)
            every = [node for some in nodes for node in some]
            self.seats = Seats(every, *map(np.concatenate, arrays))
            self._sitters = np.repeat([n for n, _ in seated], [len(some) for some in nodes])


def _local(rig: Rig, rows: np.ndarray) -> np.ndarray:
    """(joints, 4, 4, actors). Each is linear in the products of its quaternion's parts."""
    joints = len(rig)
    parts = np.ascontiguousarray(rows[:, : 4 * joints].T).reshape(joints, 4, -1)
    squares = np.einsum("jkn,jkn->jn", parts, parts)
    scaled = parts / np.maximum(squares, 1e-12)[:, None]
    products = np.empty((joints, len(_PAIRS) + 1, len(rows)), np.float32)
    products[:, -1] = 1
    for first, start in enumerate((0, 4, 7, 9)):
        into = products[:, start : start + 4 - first]
        np.multiply(parts[:, first, None], scaled[:, first:], out=into)
    local = (_coefficients(rig) @ products).reshape(joints, 4, 4, -1)
    local[rig.movable, :3, 3] += rows[:, 4 * joints :].T.reshape(-1, 3, len(rows))
    return np.asarray(local)


def _chained(rig: Rig, local: np.ndarray) -> np.ndarray:
    """With the actors innermost, einsum runs along them three times as fast as matmul would."""
    placed = np.empty((len(rig) + 1, *local.shape[1:]), np.float32)
    placed[:, 3], placed[-1] = _EYE[3], _EYE
    tops = placed[:, :3]
    for joint, parent in enumerate(rig.parents):
        np.einsum("abn,bcn->acn", tops[parent], local[joint], out=tops[joint])
    return placed.transpose(3, 0, 1, 2)


@lru_cache(256)
def _coefficients(rig: Rig) -> np.ndarray:
    """What each product adds to the matrix that turns about a joint's place at rest."""
    eye = np.eye(4)
    alone = [rotate(eye[a], np.eye(3)).T for a in range(4)]
    turns = np.zeros((len(_PAIRS) + 1, 3, 3))
    for row, (a, b) in enumerate(_PAIRS):
        both = 2 * rotate((eye[a] + eye[b]) / np.sqrt(2), np.eye(3)).T
        turns[row] = alone[a] if a == b else (both - alone[a] - alone[b]).round()
    table = np.zeros((len(rig), len(turns), 4, 4))
    table[..., :3, :3] = turns
    table[..., :3, 3] = -np.einsum("pab,jb->jpa", turns, rig.rest)
    table[:, -1, :3, 3], table[:, -1, 3, 3] = rig.rest, 1
    return np.ascontiguousarray(table.reshape(len(rig), -1, 16).mT, np.float32)


@lru_cache(256)
def _mask(joints: int, branch: tuple[int, ...] | None) -> np.ndarray:
    return np.isin(np.arange(joints), branch or range(joints)).astype(np.float32)
