"""From a file or a data frame to the checked answers that an analysis receives."""
