"""From hits to counts, verdicts and figures."""
