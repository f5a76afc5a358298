"""Which entities a turn is about, and what it asks of them."""
