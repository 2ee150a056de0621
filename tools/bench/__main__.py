"""Measures xpy against a peer, in one run: `python tools/bench [loading] [stepping] [drawing]`.

Exits 1 if a goal is missed. Run it on a machine that is doing nothing else.
"""

import sys
from collections.abc import Iterator

import loading
import stepping
from measuring import Result


def _drawing() -> Iterator[Result]:
    import drawing

    for what, ours, peer in drawing.measure():
        yield Result(what, ours, peer, "a Panda3D node each", None)


GROUPS = {"loading": loading.measure, "stepping": stepping.measure, "drawing": _drawing}


def _amount(number: float, unit: str) -> str:
    if unit != "s":
        return f"{number:.0f} {unit}"
    units = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))
    size, name = next((each for each in units if number >= each[0]), units[-1])
    return f"{number / size:.3g} {name}"


def main(names: list[str]) -> int:
    if not set(names) <= set(GROUPS):
        print(__doc__, file=sys.stderr)
        return 2
    missed = False
    print("| What | xpy | Peer | Ratio | Goal |\n|---|---|---|---|---|")
    for name in names or GROUPS:
        for what, ours, peer, peer_name, goal, unit in GROUPS[name]():
            fails = goal is not None and ours / peer > goal
            verdict = f"{goal:g}{' MISSED' * fails}" if goal else "none"
            peers = f"{peer_name}: {_amount(peer, unit)}" if unit == "s" else peer_name
            cells = what, _amount(ours, unit), peers, f"{ours / peer:.3g}", verdict
            print(f"| {' | '.join(cells)} |", flush=True)
            missed |= fails
    return int(missed)


sys.exit(main(sys.argv[1:]))
