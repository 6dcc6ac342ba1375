import numpy as np

assert len(small) == 16 and len(explorer.means) == 110

# The smoothest corner is the least accurate and is late, and the front trades jitter for lag.
means = explorer.means
worst = means.loc[means["error (°)"].idxmax()]
assert (worst["eta"], worst["beta"]) == (means["eta"].min(), means["beta"].max())
assert worst["jitter (°)"] < 1.02 * means["jitter (°)"].min() and worst["lag (s)"] > 0.5
assert len(evaluation.choosing.front(*means[["lag (s)", "jitter (°)"]].to_numpy().T)) > 10
papers = wb.sweep(videos)["jitter (°)"].mean()
assert (means["jitter (°)"][means["swing kept (%)"] >= 50] >= 2 * papers).all()

own, shared, held, published = errors
assert own + 1 < published < held - 0.5 and own < shared <= published
assert honest["person"].tolist()[:2] == ["a01", "a01"] and honest["person"].nunique() == 3

refusing = evaluation.choosing.means(fussy)
assert refusing["error (°)"].idxmin() == 3 and refusing["answered (%)"][3] < 50
assert evaluation.choosing.best(fussy) == {"weakest": 0.78}

average, median = stages.to_dict("records")
assert abs(average["lag (s)"] - median["lag (s)"]) < 0.04
assert average["jitter (°)"] < median["jitter (°)"]

brightest = turns.means["error (°)"].idxmin()
assert turns.refusing[brightest] and not turns.refusing[turns.best_row]
turns.choose(brightest)
assert np.isnan(turns.curve.get_ydata()[-1]) and np.isfinite(turns.curve.get_ydata()[:140]).all()
