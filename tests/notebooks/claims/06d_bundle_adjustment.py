import numpy as np

reads, fourth = [], []
for distance in np.inf, 5, 2, 1, 0.7, 0.5:
    toy.set(distance=distance)
    reads.append(toy.read)
    fourth.append(toy.singular.get_ydata()[3])
assert (np.diff(reads) > 0).all() and abs(reads[-1] - 48) < 1 and fourth[-1] > 2 * fourth[0]

(first_error, _, _), (last_error, last_turn, last_k) = steps.iloc[[0, -1]].to_numpy()
assert last_error < 0.5 < first_error / 2 and abs(last_turn - 40) < 1 and abs(last_k - 2) < 0.1

without, adjusted = (bias[name] for name in bias)
assert (adjusted < without).all()
assert abs(adjusted["mannequin"]) < abs(without["mannequin"]) / 2
assert 2 <= (abs(adjusted) > abs(without)).sum() <= 5
