"""From files or a data frame to the checked answers that an analysis receives. See `pipeline`."""
