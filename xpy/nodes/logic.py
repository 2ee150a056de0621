"""Nodes that count and that choose."""

from xpy import Checker, Node, attribute, event, message, state, watch


class Counter(Node):
    """Keeps a number, such as a score."""

    value: float = attribute(0, "The number.")
    goal: float | None = attribute(None, "The number at which it fires `reached`.")
    _told: float = state(0.0)

    changed = event("The number is different.", value=float)
    reached = event("The number was below the goal, and no longer is.", value=float)

    def setup(self) -> None:
        self._told = self.value

    @message
    def add(self, amount: float = 1) -> None:
        """Adds to the number; a negative amount takes away."""
        # Ten tenths must make one.
        total = round(self.value + amount, 9)
        self.value = min(max(total, -1e9), 1e9)

    @message
    def set(self, value: float) -> None:
        """Sets the number."""
        self.value = value

    @watch("value")
    def _tell(self) -> None:
        before, self._told = self._told, self.value
        if before != self.value:
            self.changed.fire(self.value)
            if self.goal is not None and before < self.goal <= self.value:
                self.reached.fire(self.value)


class Chance(Node):
    """Picks one of several outcomes. The same seed gives the same picks."""

    outcomes: tuple[str, ...] = attribute(..., 'What it picks from: "win lose".')
    weights: tuple[float, ...] = attribute((), 'How likely each is: "1 3". With none, all alike.')
    outcome: str = state("", "What it last picked.")

    picked = event("It has picked.", outcome=str)

    def check(self, checker: Checker) -> None:
        if fault := self._fault():
            checker.error(fault, "weights" if self.outcomes else "outcomes")

    @message
    def pick(self) -> None:
        """Picks an outcome."""
        if fault := self._fault():
            self.complain(fault)
        else:
            (self.outcome,) = self.random.choices(self.outcomes, self.weights or None)
            self.picked.fire(self.outcome)

    def _fault(self) -> str | None:
        if not self.outcomes:
            return "a chance needs at least one outcome."
        if self.weights and len(self.weights) != len(self.outcomes):
            return f"there are {len(self.outcomes)} outcomes, but {len(self.weights)} weights."
        if self.weights and (min(self.weights) < 0 or not any(self.weights)):
            return "weights cannot be negative, or all 0."
        return None
