"""The published methods, from shared parts: who is picked, how it is generalized, and which model learns."""
