"""The readers: one module for each service, or kind of file.

For each format, one function tells whether a file is in it, and another yields its records.
The patterns for people's names, which several readers share, are here.
"""

# The `re` module has no class for capitals. Those of European scripts all lie below U+2000.
CAPITAL = f"[{''.join(filter(str.isupper, map(chr, range(0x2000))))}]"
# A name that is not listed anywhere is taken to run on for as long as its words have capitals.
FULL_NAME = rf"{CAPITAL}\S*+(?:(?<!\W) {CAPITAL}[^\W\d]++(?:['’-][^\W\d]++)?){{1,2}}"
