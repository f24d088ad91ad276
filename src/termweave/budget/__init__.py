"""Choosing the settings that a config leaves unset, from the corpus's size and a budget."""
