"""Clips, pictures and label tables in; CSV and video out."""
