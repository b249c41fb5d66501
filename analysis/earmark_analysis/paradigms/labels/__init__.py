"""What `classification` and `tagging` share. They differ only in their kind of `Annotation`."""
