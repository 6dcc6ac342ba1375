"""Many models read one recording, and each stage runs once for those that agree on it."""

from collections.abc import Callable, Sequence

import numpy as np

from workbench.yaw.model import YawModel, groups, trusted
from workbench.yaw.stages import settings_of


class Family:
    """Tuned copies of one model, which give any picture the same responses.

    With 12 values of eta and 12 of beta, the Kalman filter runs 12 times and not 144.
    """

    def __init__(self, models: Sequence[YawModel]) -> None:
        self.models = models
        reading = [(id(model.regressor), model.zero, model.weakest) for model in models]
        self.first = [model.kalman and _stage(model, model.filter) for model in models]
        second = [model.average and _stage(model, model.angle_filter) for model in models]
        self.read_alike = groups(reading)
        self.predict_alike = groups(zip(reading, self.first, strict=True))
        self.average_alike = groups(second)

    def read(self, responses: np.ndarray) -> np.ndarray:
        """Each model's unfiltered yaw (m, n), for responses (n, k)."""
        raw = np.empty((len(self.models), len(responses)))
        for rows in self.read_alike:
            raw[rows] = self.models[rows[0]].read(responses)
        return raw

    def filtered(self, responses: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Each model's `filtered(responses, times).yaw`, as (m, n)."""
        yaw = self.read(responses)
        smooth = {}  # by the first filter, and by the frames that are kept from it
        for rows in self.predict_alike:
            model, raw = self.models[rows[0]], yaw[rows[0]]
            key = self.first[rows[0]], np.isnan(raw).tobytes()
            if key not in smooth:
                smooth[key] = model.smoothed(trusted(responses, raw), times)
            yaw[rows] = model.possible(model.predict(smooth[key]))
        for rows in self.average_alike:
            yaw[rows] = self.models[rows[0]].averaged(yaw[rows], times)
        return yaw


def _stage(model: YawModel, stage: Callable) -> tuple:
    """All that a filter's answer depends on, beside what it is given to filter."""
    settings = [getattr(model, name) for name in settings_of(stage) if name != "R"]
    return stage, id(model.R), *settings
