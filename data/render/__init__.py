"""Renders people with exact head poses: the bundled sets, and a random stream for fitting.

Lengths are decimetres, as in MakeHuman's files. x points to image-right, y up and z to the camera.
"""
