"""Reading sound files, and measuring them."""
