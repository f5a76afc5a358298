"""Reading the files that review platforms give out."""
