"""Statistics on arrays and tables, one method a file. Nothing here knows about reports."""
