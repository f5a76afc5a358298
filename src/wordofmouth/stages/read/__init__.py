"""From a question and a pool of sentences to `Hits`."""
