"""The quotes that a chat model puts round its translation."""

import regex

_QUOTED = regex.compile(r"""["“„«「`*]+([^"“”„«»「」`*]+)["”“»」`*]+""")


def unquoted(text: str, source: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].strip() if quoted and not _QUOTED.fullmatch(source.strip()) else text
