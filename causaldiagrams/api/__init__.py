"""What Python users hold: theories, DAGs, models and diagrams, with their conveniences."""
