"""Studies, from their protocol to their listeners and results."""
