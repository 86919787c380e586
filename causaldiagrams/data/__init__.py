"""Models fitted to observed frequencies."""
