"""What in a text is not prose: format directives, literals, access keys and ICU choices."""
