"""A Frame's world as a handful of Panda nodes, which any number of eyes can draw."""

from collections.abc import Callable
from typing import Any

from panda3d import core

from xpy.display.blended import Blended
from xpy.display.lamps import Lamps
from xpy.display.opaque import Opaque
from xpy.display.pieces import Pieces
from xpy.display.rows import Rows
from xpy.display.sky import Sky
from xpy.display.tables import Table, Uniforms
from xpy.display.textures import Textures
from xpy.geometry.arrays import Array
from xpy.world.frame import Frame


class Scene:
    def __init__(self, textures: Textures, warn: Callable[[str], None]) -> None:
        self.root = core.NodePath("scene")
        self.root.set_antialias(core.AntialiasAttrib.M_multisample)
        self._uniforms = Uniforms(self.root, head=3)
        self._rows = Rows(self.root, Pieces(textures))
        self._lamps = Lamps(self.root, warn)
        self._opaque = Opaque(self.root.attach_new_node("opaque", 0))
        self._sky = Sky(self.root, textures, sort=1)
        self._blended = Blended(self.root.attach_new_node("blended", 2))

    def update(self, frame: Frame, head: Array) -> None:
        """`head` is a position: lamps, fog and the order of blending all depend on it."""
        gone, come, reshow = self._rows.update(frame.drawings)
        self._opaque.update(
            [entry for entry in gone if not entry.blended],
            [entry for entry in come if not entry.blended],
            self._rows.shown,
            reshow,
        )
        self._blended.update(
            [entry for entry in gone if entry.blended], [entry for entry in come if entry.blended]
        )
        self._blended.arrange(frame.drawings.matrix, self._rows.shown, head)
        self._uniforms.write(head=head)
        self._lamps.update(frame, head)
        self._sky.update(frame.surroundings)

    def rehearsal(self) -> Any:
        """A root with one of everything that the scene holds, whether it is shown or not."""
        root = core.NodePath("rehearsal")
        root.set_state(self.root.get_state())
        root.set_shader_inputs(instances=Table(integers=True).texture, first_instance=0)
        for node in (*self._opaque.nodes(), *self._blended.samples()):
            copy = node.copy_to(root)
            copy.show()
            copy.set_instance_count(1)
        return root
