"""The steps of a merge. Nothing is changed until there is room for all of it."""

from xpy.bsp.kernels.layout import Full
from xpy.bsp.memory import Block, Work, kernels

# Rebuilding a subtree takes time in proportion to its nodes, and this keeps that within a frame.
_LARGEST_REBUILT = 900


def merge(a: Block, b: Block, work: Work, operation: int, is_added: bool) -> bool:
    """Merges b, placed by `work.matrix`, into a. Says whether anything changed."""
    solid, other, spare, scratch = a.address, b.address, work.spare.address, work.address
    cut, graft, replace, plant, arrange, find_overgrown = kernels.merging
    while True:
        try:
            if not cut(solid, other, spare, scratch, operation, is_added):
                return False
            grown = graft(solid, other, spare, scratch, operation)
            break
        except Full:
            work.make_room(a)
    replace(solid, scratch)
    work.run(a, plant, solid, scratch, 0)
    # The merge is complete, and does not depend on there being room to tidy up.
    try:
        work.run(a, arrange, solid, scratch)
        if work.run(None, find_overgrown, solid, scratch, max(_LARGEST_REBUILT, 2 * grown)):
            for top in work["pairs"].tolist():
                work.run(a, _rebuild, a, work, top)
    except ValueError:
        pass
    return True


def _rebuild(a: Block, work: Work, top: int) -> None:
    solid, scratch = a.address, work.address
    if not a["nodes"][top]["child"]:
        return
    cell = kernels.shatter_cell(solid, scratch, top)
    kernels.grow(solid, scratch, *cell)
    kernels.label_by_tree(solid, scratch, top, *cell)
    kernels.plant(solid, scratch, 1)
