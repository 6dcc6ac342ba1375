import re

import numpy as np

assert np.allclose(templates, paper.templates, atol=0.5)
for picture in sample, dim:
    assert np.allclose([nc(picture, template) for template in templates], responses[0])


def on_panel(**values):
    """The strongest response, and the percentage of pictures that the nearest template wins."""
    browser.set(**values)
    return [float(re.search(p, browser.readout)[1]) for p in (r"response (\S+),", r"(\d+)%")]


# A change of view moves the peak.
for angle in angles:
    browser.set(view=angle)
    assert angles[browser.responses.get_ydata().argmax()] == angle

assert on_panel(view=0, person="a03", pixels=4)[1] == 100 and on_panel(pixels=3)[1] < 80
assert on_panel(person="a01")[1] == 100

own, others, one = (
    on_panel(pixels=24, averaged=group)
    for group in ("this person alone", "everyone else", "the next person alone")
)
assert own[0] > others[0] > one[0] and others[1] == 100 and one[1] < 50

# The line between two templates' responses tilts one way as the head turns.
tilts = []
for angle in angles:
    browser.set(averaged="everyone", angles=(-90.0, 90.0), view=angle)
    tilts.append(np.diff(browser.responses.get_ydata()).item())
assert (np.diff(tilts) > 0).all()

assert np.allclose(R, paper.R, atol=5e-5) and R.min() < 0 < noise_of(responses).min()

assert abs(errors["correlation", "as filmed"] - errors["closeness", "as filmed"]) < 3
assert errors["correlation", "washed out"] < errors["correlation", "as filmed"] + 1
assert errors["closeness", "washed out"] > 2 * errors["closeness", "as filmed"]
