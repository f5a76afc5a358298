"""Combining experts: rank fusion, averaging and consensus. Nothing here runs a model."""
