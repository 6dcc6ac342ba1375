"""Paper A: templates, the RBF network and the two filters."""
