"""Building model bundles. Needs the `train` extra; never imported to answer a turn."""
