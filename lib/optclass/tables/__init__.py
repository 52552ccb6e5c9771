"""Reading and writing users' files, and the one parser of numbers, dates, labels and gaps."""
