"""Pages, tables and plots. They show figures, and compute none."""
