"""The scanner of typed mentions, which the built-in reader and the checks share."""
