"""How nodes are related."""

from xpy import Node


def is_within(node: Node | None, top: Node) -> bool:
    while node is not None and node is not top:
        node = node.parent
    return node is top


def party(node: Node) -> Node:
    """What an event calls it: itself if it has a name, else the nearest around it that has."""
    named = node
    while not named.name and named.parent:
        named = named.parent
    return named if named.parent else node
