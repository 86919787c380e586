"""Each feature as a user meets it: the same files through Python, the command and the web editor."""
