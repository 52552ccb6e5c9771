"""What to do: the profit of acting on a score."""
