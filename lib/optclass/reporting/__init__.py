"""The one-page report. With it are the list, and all that only those two use."""
