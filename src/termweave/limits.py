"""The largest input that termweave takes. Anything larger is refused at once."""

MAX_LINE_BYTES = 1_000_000
MAX_TERM_CHARACTERS = 500
MAX_TERMS_PER_RECORD = 300
MAX_TERM_CHARACTERS_PER_RECORD = 10_000
MAX_PLACEHOLDERS_PER_RECORD = 1_000
MAX_DRAFT_STRETCH = 2_000  # characters of a draft that are mended in one piece
MAX_GLOSSARY_ENTRIES = 1_000_000
MAX_BEAM = 1_000
MAX_N_BEST = 100
MAX_BRANCHES = 500  # sentences that one ICU message gives
MAX_FILE_BYTES = 1_000_000_000  # of a catalogue or a document, which is read whole
MAX_MEMORY_ENTRIES = 10_000_000
MAX_CONTEXT_CHARACTERS = 1_000  # a longer note is cut
