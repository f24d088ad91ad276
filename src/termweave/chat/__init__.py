"""Chat models: their prompt, their replies, and running one here or behind an endpoint."""
