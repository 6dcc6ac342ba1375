"""Recognising people from views at equal angles: paper B, and the default recogniser."""
