"""Functions from results to Matplotlib axes, with no computing and no widgets."""
