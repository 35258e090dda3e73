"""The labeled pool: snapshots, the label index, browsing and export."""
