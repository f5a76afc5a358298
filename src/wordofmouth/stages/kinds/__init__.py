"""The kinds of answer besides a topic's. Each reads, counts and words one plan."""
