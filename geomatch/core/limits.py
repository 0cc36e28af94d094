"""Input past these limits is refused. They lie well above real use, and `docs/files.md` states them."""

MAX_ROWS = 20_000_000
MAX_VERTICES = 500_000_000
MAX_CLUSTERS = 100_000
MAX_LINKS = 200_000_000
MAX_UNZIPPED_BYTES = 16 * 2**30
