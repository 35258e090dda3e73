"""What leaves the product besides the records: the rulebook, SQL, the model, releases and the audit log."""
