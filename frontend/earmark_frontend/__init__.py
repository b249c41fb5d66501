"""The pages' templates and styles, and the player that listeners run."""
