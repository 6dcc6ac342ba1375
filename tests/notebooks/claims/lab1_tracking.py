published = wb.track(video.clip, model=paper)

# Each of the student's stages gives the paper's own curve.
assert_allclose(averaged.templates, paper.templates, atol=0.5)
assert mean_error(wb.track(video.clip, model=mine).yaw, published.yaw) < 0.1

# In a dim light, plain differences fail and correlation does not.
plain = wb.track(dimmed, model=paper.tuned(similarity=closeness)).yaw
assert mean_error(plain, video.yaw) > 2 * mean_error(wb.track(dimmed, model=mine).yaw, video.yaw)

# Narrow bumps fall towards 0 between the templates.
narrow = published.refiltered(unfiltered.tuned(regressor=MyRBFN(spread=0.02))).yaw
assert np.nanmin(np.abs(narrow[np.abs(video.yaw) > 55])) < 20

# A tiny eta is smooth and far off. A large one leaves nearly all of the trembling.
stiff, loose = (
    published.refiltered(paper.tuned(filter=my_filter, average=False, eta=eta)).yaw
    for eta in (1e-9, 0.1)
)
assert mean_error(stiff, video.yaw) > 2 * mean_error(published.raw, video.yaw)
assert jitter(loose, video.yaw) > 0.8 * jitter(published.raw, video.yaw) > jitter(stiff, video.yaw)

# With no camera, the rendered sitter is tracked by the student's stages.
assert face.model.similarity is correlation and face.model.filter is my_filter
assert face.readout.startswith("Your templates read")
assert mean_error(*np.array(face.history)[:, 1:].T) < 10

# Dropping the running average lowers the error and more than doubles the jitter.
no_average = published.refiltered(paper.tuned(average=False)).yaw
assert mean_error(no_average, video.yaw) < mean_error(published.yaw, video.yaw)
assert jitter(no_average, video.yaw) > 2 * jitter(published.yaw, video.yaw)
