"""What the answers add up to, and how far to trust them."""
