"""Slow and obvious implementations, made-up files, and students to try the checks."""
