"""The page's sections, which put what was found into sentences."""
