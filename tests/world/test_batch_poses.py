import pytest

PLUGIN = """
    import numpy as np
    BOX = Model((Part(shape("box")),))

    class Herd(Transform):
        count: int = attribute(2)

        def setup(self):
            self.draw(BOX, pose=Pose(np.eye(4)[None], np.zeros(0)))
            self.draw(BOX, key="still")
            self.calf, self.gone = self.spawn(Transform), self.spawn(Transform)
            self.gone.remove()

        @classmethod
        def update_all(cls, batch, dt):
            batch.set_pose(np.ones((batch.nodes[0].count, 1, 4, 4)) * batch.clock[0])
            batch.set_offset([(1, 0, 0), (5, 5, 5)], [batch.nodes[0].calf, batch.nodes[0].gone])
    """


def test_a_batch_poses_drawings_and_places_other_nodes(studio):
    studio.behavior(PLUGIN)
    play = studio.play("herd(name = a)\nherd(name = b)")
    early, late = play.wait(0.5).frame.drawings, play.wait(0.5).frame.drawings
    assert [[pose.joints.max() for pose in it.poses.values()] for it in (early, late)] == [[0.5] * 2, [1] * 2]  # fmt: skip
    assert early.revisions.poses != late.revisions.poses and early.matrix is late.matrix
    assert (play["a"].calf.world_position, play["b"].world_position) == ((1, 0, 0), (0, 0, 0))
    (fault,) = play.send("a.count 3").faults
    assert "(2, n, 4, 4)" in fault.message
    assert pytest.approx(1) == play.frame.drawings.poses[0].joints.max()
