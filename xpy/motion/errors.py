"""What goes wrong with a motion that is no fault of a file's."""


class MotionError(ValueError):
    """Something was asked of a motion that it cannot do. The message is for its user."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
