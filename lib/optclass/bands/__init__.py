"""The one engine for standard errors and simultaneous confidence bands."""
