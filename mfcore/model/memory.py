def direction_count(ratings: int, rows: int) -> int:
    """How many directions of who rated what `bayes` uses. Rows with few ratings fill few."""
    return min(128, 16 * -(-ratings // (4 * rows)))
