"""What an editor shows for a text, as plain data. Only `lsp` has a transport, threads or signals.

Each edit reads the file afresh, which is quick (`analysis`). Checking is not, so a verdict is remembered
under a digest of all that it depends on (`dependencies`, `memory`), and the caller runs the claims that have
none, when it chooses (`Analysis.settle`). Each feature has a module, and takes an `Analysis` or a `Cursor`.
"""
