"""The steps of a merge. Nothing is changed until there is room for all of it."""

from contextlib import suppress

from xpy.bsp.memory import Block, Work, kernels

# Rebuilding a subtree takes time in proportion to its nodes, and this keeps that within a frame.
_LARGEST_REBUILT = 900


def merge(a: Block, b: Block, work: Work, operation: int, is_added: bool) -> bool:
    """Merges b, placed by `work.matrix`, into a. Says whether anything changed."""
    run, solid, scratch = work.run, a.address, work.address
    operands = solid, b.address, work.spare.address, scratch, operation
    if not run(a, kernels.cut, *operands, int(is_added)):
        return False
    grown = run(a, kernels.merge, *operands)
    run(None, kernels.replace, solid, scratch)
    run(a, kernels.plant, solid, scratch, 0)
    run(a, kernels.arrange, solid, scratch)
    if run(None, kernels.find_overgrown, solid, scratch, max(_LARGEST_REBUILT, 2 * grown)):
        for top in work["pairs"].tolist():
            # The merge is complete, and does not depend on there being room for this.
            with suppress(ValueError):
                run(a, _rebuild, a, work, top)
    return True


def _rebuild(a: Block, work: Work, top: int) -> None:
    solid, scratch = a.address, work.address
    if not a["nodes"][top]["child"]:
        return
    cell = kernels.shatter_cell(solid, scratch, top)
    kernels.grow(solid, scratch, *cell)
    kernels.label_by_tree(solid, scratch, top, *cell)
    kernels.plant(solid, scratch, 1)
