# The student's steps give the paper's own curve, and the upgrade cannot be left out.
published = PAPER.solve(trajectories).yaw
assert_allclose(mine.tuned(angle=turn_angles).solve(trajectories).yaw, published, atol=0.01)
skipped = with_steps(split=rank_three, upgrade=lambda M: np.eye(3)).solve(trajectories).yaw
assert np.abs(skipped - published).max() > 15

# Rank 3 leaves about a pixel, and rank 2 far more.
assert unexplained(W, 3) < 1.5 < unexplained(W, 2) / 2

# Both visitors are named rightly at the angles shown.
for name, visitor in ("b12", faces["paper"]["b12"][4]), ("b08", visit["mine"]["b08"][2]):
    assert {identify(gallery, visitor, angle) for angle in (0, 20, 40, 60)} == {name}

# An error of 5 degrees costs little, and one of 30 much more.
lost = dict(zip(gaps, shares[0] - np.array(shares), strict=True))
assert lost[5] < 0.05 and lost[30] > 0.1
