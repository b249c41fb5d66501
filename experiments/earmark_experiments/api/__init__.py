"""The experimenters' API. It holds no rules: the admin calls the same functions."""
