"""What every package uses: errors, limits, budgets of work, names and wording."""
