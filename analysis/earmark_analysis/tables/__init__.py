"""The one reader and the one writer of tables. Neither loads numpy or pandas."""
