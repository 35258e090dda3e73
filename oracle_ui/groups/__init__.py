"""Clusters of records, and the questions that shape them."""
