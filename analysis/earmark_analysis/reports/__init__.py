"""One document of sections, tables and figures, and a renderer for each format."""
