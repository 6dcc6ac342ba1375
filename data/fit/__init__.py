"""Fits the models in data/models: `python -m data.fit`."""
