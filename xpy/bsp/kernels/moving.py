"""Moves a solid for good."""

from xpy.bsp.kernels.cells import box_cell, cell_box, next_leaf, visit
from xpy.bsp.kernels.layout import NOBODY
from xpy.bsp.kernels.placing import place, read_matrix
from xpy.bsp.kernels.records import entry, solid_at, work_at
from xpy.bsp.kernels.surface import refit_above
from xpy.bsp.kernels.tree import summarize_above
from xpy.bsp.kernels.vectors import common, extent, length, padded, stretch


@entry
def move(solid: int, work: int) -> None:
    """Applies `w.matrix` to everything but the boxes of cells, which are left loose."""
    s, w = solid_at(solid), work_at(work)
    affine = read_matrix(s, s, w)
    s.grain *= stretch(affine)
    place(s, s, affine, w.snap)
    for i in range(s.buckets.used):
        if s.buckets[i].first >= 0:
            refit_above(s, i)


@entry
def tighten(solid: int, work: int) -> None:
    s, w = solid_at(solid), work_at(work)
    w.steps.used = 0
    box = s.buckets[0].box
    box_cell(w, padded(box, 0.01 * length(extent(box))))
    if s.nodes[0].entity != NOBODY:
        visit(w, 0, 0, 8, 1)
    while True:
        index, start, count = next_leaf(w, s.nodes, 0, 0.0, 0, 0, -1)
        if index < 0:
            break
        leaf = s.nodes[index]
        leaf.box = common(leaf.box, padded(cell_box(w, start, count), w.snap + s.grain))
        summarize_above(s, index)
