"""A Frame's world as a handful of Panda nodes, which any number of eyes can draw."""

from collections.abc import Callable
from math import inf
from typing import TYPE_CHECKING, Any

from panda3d import core

from xpy.display.blended import Blended
from xpy.display.extents import Extents
from xpy.display.lamps import Lamps
from xpy.display.opaque import Opaque
from xpy.display.pieces import Pieces
from xpy.display.rows import Rows
from xpy.display.sky import Sky
from xpy.display.tables import Table, Uniforms
from xpy.display.textures import Textures
from xpy.geometry.arrays import Array
from xpy.world.frame import Frame

if TYPE_CHECKING:
    from xpy.display.shade import Shade


class Scene:
    def __init__(self, textures: Textures, warn: Callable[[str], None]) -> None:
        self.root = core.NodePath("scene")
        self.root.set_antialias(core.AntialiasAttrib.M_multisample)
        self._textures, self._warn = textures, warn
        self._uniforms = Uniforms(self.root, head=3)
        self._lamps = Lamps(self.root, warn)
        self._sky = Sky(self.root, textures, sort=1)
        self._shade: Shade | None = None
        self._layers: list[Any] = []
        self._start_afresh()

    def allow_shadows(self) -> None:
        """Until now neither the shaders nor numba have been asked for any."""
        if self._shade is None:
            from xpy.display.shade import Shade

            self._shade = Shade(self.root, self._warn)
            self._start_afresh()

    def update(self, frame: Frame, head: Array, distance: float = inf, reach: float = inf) -> None:
        """`head` is a position: lamps, fog and the order of blending all depend on it.

        `distance` is where the fog has been rolled to. What lies wholly beyond `reach` is left out.
        """
        casting = self._lamps.update(frame, head)
        if len(casting):
            self.allow_shadows()
        if self._shade:
            self._shade.update(frame.drawings, casting, head)
        gone, come, reshow = self._rows.update(frame.drawings)
        self._extents.refile(gone, come)
        near = self._extents.within(frame.drawings, head, reach)
        self._opaque.update(
            [entry for entry in gone if not entry.blended],
            [entry for entry in come if not entry.blended],
            self._rows.shown,
            near,
            reshow,
        )
        self._blended.update(
            [entry for entry in gone if entry.blended], [entry for entry in come if entry.blended]
        )
        self._blended.arrange(frame.drawings.matrix, self._rows.shown, near, head)
        self._uniforms.write(head=head)
        self._sky.update(frame.surroundings, distance)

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

    def _start_afresh(self) -> None:
        for layer in self._layers:
            layer.remove_node()
        self._layers = [
            self.root.attach_new_node("opaque", 0),
            self.root.attach_new_node("blended", 2),
        ]
        self._rows = Rows(self.root, Pieces(self._textures, shadowed=self._shade is not None))
        self._extents = Extents()
        self._opaque, self._blended = Opaque(self._layers[0]), Blended(self._layers[1])
