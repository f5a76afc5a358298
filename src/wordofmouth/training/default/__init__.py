"""The shipped default: one encoder with heads for detection, selection and polarity."""
