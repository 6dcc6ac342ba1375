import numpy as np

from tests.panels.driving import move_every_control

assert np.allclose(W, wb.rotation.factorization.measurement_matrix(points))
assert misfit[2] > 5 * misfit[3] and 0.4 < misfit[3] < 0.55 and s[2] > 10 * s[3]
assert np.allclose(theta, package, atol=0.05) and abs(theta - truth).max() < 1
assert abs(angles(M_hat)[-1] - 40) > 10
assert np.allclose(np.linalg.norm(M, axis=1), 1, atol=0.01)
assert np.allclose(abs(upright.T), abs(shape - shape.mean(axis=0)), atol=2)

move_every_control(toy)
toy.set(noise=0)
assert toy.singular.get_ydata()[3] < 1e-4 and abs(toy.read - 40) < 0.01


def draws(turn):
    """The angle that is read, and the third singular value over the fourth, for each draw."""
    for seed in range(21):
        toy.set(noise=1, turn=turn, seed=seed)
        yield toy.read, np.divide(*toy.singular.get_ydata()[2:4])


read, gap = np.array(list(draws(5))).T
assert np.isnan(read[:4]).any() and np.nanmax(abs(read - 5)) > 2.5 and gap.max() < 2.5
read, gap = np.array(list(draws(40))).T
assert abs(read - 40).max() < 2.3 and gap.min() > 10
