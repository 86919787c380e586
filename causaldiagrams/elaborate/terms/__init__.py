"""From the syntax of terms to diagrams."""
