"""Paper B: the angle of a turning head, from KLT tracks and factorization."""
