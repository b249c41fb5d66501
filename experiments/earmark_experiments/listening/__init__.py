"""Lists, listeners and their answers, and the API that listeners use."""
