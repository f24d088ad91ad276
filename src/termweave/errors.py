"""Errors whose message is meant for the user, without a traceback."""

from os import PathLike


class TermweaveError(Exception):
    """Something the user can act on."""


class InputError(TermweaveError):
    """Bad input, printed as `file:line: cause`."""

    def __init__(
        self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, path, line)
        self.cause, self.path, self.line = cause, path, line

    def __str__(self) -> str:
        if self.path is None:
            return self.cause if self.line is None else f"record {self.line}: {self.cause}"
        place = f"{self.path}" if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"


class NoValidTranslation(InputError):
    """No translation of a record was found that has its terms and its placeholders right."""
