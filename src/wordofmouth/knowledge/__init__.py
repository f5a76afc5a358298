"""The store of reviews and FAQs, and the readers that fill it."""
