"""Finding structure in a table without labels. Builds on `learners`; knows no web framework."""
