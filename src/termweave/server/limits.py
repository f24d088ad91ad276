"""What one request may ask for. Past these, the server answers at once with an error."""

MAX_BODY_BYTES = 1_000_000
MAX_GLOSSARY_BYTES = 10_000_000
MAX_TEXTS = 1_000  # of one request
MAX_GLOSSARIES = 1_000
MAX_WAITING_CHARACTERS = 2_000_000  # of all requests that have no answer yet
MAX_WAITING_REQUESTS = 1_000


class Refusal(Exception):
    """An HTTP status, and the message that goes with it."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message
