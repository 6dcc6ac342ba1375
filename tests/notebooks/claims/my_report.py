import numpy as np

assert abs(lags[6] - 0.1) < 0.04 and 0.4 < lags[9] < 0.6
assert np.abs(np.array(lags) - betas / (1 - betas) / 15)[:9].max() < 0.06
assert tuner.model.causal and tuner.model.beta == 0.5
