"""From the turns of a conversation to a `Plan`."""
