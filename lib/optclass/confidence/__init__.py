"""Exact confidence sets for P(T = 1 | X), and what follows from them."""
