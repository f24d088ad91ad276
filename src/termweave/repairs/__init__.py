"""The steps that mend a translation. Each takes segments and returns new ones."""
