"""The looks of a study that may stop early."""
