"""The experimenters' pages, at /admin/. They hold no rules: the API calls the same functions."""
