"""Simulations whose truth is known. Tests run them briefly, and benchmarks at length."""
