"""Pages that show records with their labels."""
