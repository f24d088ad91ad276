"""The token ids that every vocabulary here begins with."""

FIELD_SLOTS, TAG_SLOTS = 12, 6
SLOT_NAMES = (
    *(f"<field{index}>" for index in range(FIELD_SLOTS)),
    *(f"<open{index}>" for index in range(TAG_SLOTS)),
    *(f"<close{index}>" for index in range(TAG_SLOTS)),
)

# GAP is MSLevT's placeholder for a token yet to be chosen. UNK is never produced.
PAD, UNK, BOS, EOS, SEP, GAP = range(6)
# These two stand in no source otherwise, so there they mark a term that replaces its source side.
TERM_START, TERM_END = BOS, UNK
FIRST_SLOT = GAP + 1
FIRST_BYTE = FIRST_SLOT + len(SLOT_NAMES)
FIRST_PIECE = FIRST_BYTE + 256
FIXED_SPELLINGS = (*[b""] * FIRST_BYTE, *(bytes([byte]) for byte in range(256)))


def is_slot(token: int) -> bool:
    return FIRST_SLOT <= token < FIRST_BYTE


def as_bytes(text: str) -> list[int]:
    return [FIRST_BYTE + byte for byte in text.encode()]
