"""The language server: the analysis of `editor`, spoken over the Language Server Protocol."""
