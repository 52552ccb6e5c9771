"""Curves that judge a ranking of cases."""
