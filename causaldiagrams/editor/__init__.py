"""The language server.

Each edit reads the file afresh, which is quick (`analysis`). Checking is not, so a verdict is remembered
under a digest of all that it depends on (`dependencies`, `memory`), and only the claims that have none are
run, in the background (`checker`). `server` speaks the protocol, and each feature has a module.
"""
