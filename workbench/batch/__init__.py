"""Tracking many inputs: in parallel, past failures, and without redoing finished work."""
