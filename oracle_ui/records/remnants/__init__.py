"""A database keeps deleted rows in its files until they are written over. These jobs see to that."""
