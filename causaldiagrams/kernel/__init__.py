"""All that `proved` trusts once the text is read."""
