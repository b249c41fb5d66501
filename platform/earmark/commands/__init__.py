"""One module for each subcommand of `earmark`."""
