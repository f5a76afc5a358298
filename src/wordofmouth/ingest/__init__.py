"""From files to a store: reading, cleaning and identifying reviews."""
