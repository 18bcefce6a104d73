"""Pieces of patterns for people's names, in any script that has capitals."""

# The `re` module has no class for them. Latin, Greek, Cyrillic and Armenian all lie below U+2000.
CAPITAL = f"[{''.join(filter(str.isupper, map(chr, range(0x2000))))}]"
# A name that is not listed anywhere is taken to run on for as long as its words have capitals.
FULL_NAME = rf"{CAPITAL}\S*+(?:(?<!\W) {CAPITAL}[^\W\d]++(?:['’-][^\W\d]++)?){{1,2}}"
