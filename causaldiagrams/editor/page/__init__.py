"""What the web editor shows, as JSON. `session` takes its requests, and `messages` types the answers."""
