"""Questions for experts, and the answers that everything else follows from."""
