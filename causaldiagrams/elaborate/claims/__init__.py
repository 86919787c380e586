"""`assert`. A claim's reader looks its names up at once, and returns the test to be run later.

To add a claim, give its word a shape in `syntax/claims.py`, write its reader in one of the `about_` modules,
and give it a row in `assertion.CLAIMS`.
"""
