"""From a machine's trials to tables and a report."""
