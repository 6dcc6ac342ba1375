import numpy as np

from workbench.media.resources import shipped

# The figures are those of the benchmarks page, and each rung changes what the lesson says it does.
page = (shipped("notebooks").parent / "docs/benchmarks.md").read_text(encoding="utf-8")
page = page.partition("| Rung |")[2].partition("\n\n")[0]
for name, error in biwi.items():
    (line,) = [line for line in page.splitlines() if line.lower().startswith(f"| {name} |")]
    assert line.endswith(f"| {error:.2f}° |")
assert list(biwi)[1:] == list(rungs)
assert np.argmax(-np.diff(list(biwi.values()))) == 1

rendered, real, gradients, nine, whitening, _ = rungs.values()
assert (rendered.sample, rendered.bases, rendered.spread) == (real.sample, real.bases, real.spread)
assert gradients.templates.shape == (5, 7, 7, 12) and gradients.bases == 24
assert np.array_equal(real.train_yaw, whitening.train_yaw)
assert np.array_equal(nine.templates, whitening.templates) and nine.bases == whitening.bases == 100
assert whitening.whiten and not nine.whiten

assert 1 - alike["Pixels"] > 2 * (1 - alike["Gradients"])
assert nearer["Before"] < 0.8 and nearer["After"] > 0.9
spans = [
    np.ptp(wb.yaw.templates.unit_length(m.train_responses), 1).mean() for m in (nine, whitening)
]
assert spans[1] > 1.3 * spans[0]
assert min(mine["rendered people"], mine["real people"]) > 20 > 2 * mine["whitening"]
