import numpy as np
import pandas as pd

# The default thresholds find the script's events, and no others.
script = pd.read_csv(video.source.with_name("gestures-events.csv"))
assert finder.events["kind"].tolist() == script["kind"].tolist()
assert np.allclose(finder.events["start_s"], script["start_s"], atol=0.1)
assert script["kind"].value_counts().to_dict() == {"turn": 4, "shake": 3, "nod": 4}

# High thresholds miss events, and low ones count the sway.
finder.set(turn=60, nod=10)
assert finder.readout.startswith("turns: 1, shakes: 3, nods: 1")
finder.set(turn=1, nod=1, speed=1)
assert len(finder.events) > len(script) + 2

# The figure's span shows two turns, a shake and a turn.
assert events.query("12 < start_s < 19.5")["kind"].tolist() == ["turn", "turn", "shake", "turn"]

# Wide turns are read low, and a range is less sure than a frame.
assert np.polyfit(pairs["label"], pairs["estimate"] - pairs["label"], 1)[0] < -0.02
assert (agreement["range_error_deg"].abs() / agreement["rmse_deg"]).max() > 1.2
assert len(pairs) > 1000
