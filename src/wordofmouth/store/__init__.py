"""The store: entities, reviews and FAQs as text, and the vectors derived from them."""
