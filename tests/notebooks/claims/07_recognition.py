import numpy as np

evaluate, twins = evaluation.recognition.evaluate, datasets.people()["lookalike"]
at_30 = [row.crops[evaluation.recognition.view_at(row, 30)] for row in (test, train)]
assert D(test, train, 30) == PAPER.distance(*at_30) < D(test, other, 30)
assert len(faces.left_out) == 1 and panel.warnings == tuple(faces.left_out)

same, later = (evaluate(faces, day=day).tests for day in ("same", "other"))
assert len(same) == 468 and 0.9 < same["right"].mean() > later["right"].mean()
wrong, wrong_later = same[~same["right"]], later[~later["right"]]
assert (wrong["person"].map(twins) == wrong["predicted"]).mean() > 0.5
assert (wrong_later["person"].map(twins) != wrong_later["predicted"]).any()
assert evaluate(faces, "default", day="other").accuracy > later["right"].mean()

lost = {method: shares[0] - np.array(shares) for method, shares in off_by.items()}
assert lost["paper"][1] < 0.05 and lost["paper"][-1] > 0.15
assert lost["default"][-1] < 0.02

run = evaluate(faces)
assert run.open_set().identified_at(0) < 0.75
nearest = run.tests["person"].iloc[np.argsort(run.open_set().strangers)[:50]]
assert nearest.map(twins).notna().mean() > 0.8

looks = []
for visitor in door.visitors:
    door.set(visitor=visitor)
    looks += [len(door.match.looks)] if door.match.name else []
assert min(looks) == 1 < max(looks)
let_in = []
for visitor in [name for name in door.visitors if name.startswith(("b13, take", "b17, take"))]:
    door.set(visitor=visitor, removed=True)
    let_in.append(door.match.name or door.match.near_miss)
assert {"b14", "b18"} == set(let_in) - {None}
