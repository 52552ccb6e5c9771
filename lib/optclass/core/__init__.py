"""Checked inputs, the sample and its ranking, limits, and how numbers are printed."""
