from workbench.evaluation.rotation import PUBLISHED_ERROR, mannequin


def test_the_mannequin_is_measured_as_well_as_in_the_paper():
    table = mannequin()
    assert table["truth"].tolist() == list(range(91))
    assert table["error"].abs().max(skipna=False) <= PUBLISHED_ERROR
    assert (table["paper"] - table["truth"]).abs().max(skipna=False) < 10
