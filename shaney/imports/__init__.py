"""Reading chat exports, logs and books.

    path -> files (entries) -> detect (formats) -> corpus -> records -> survey -> importer

An *entry* is a file's bytes, on disk or in a zip. A *corpus* is the entries behind one path that
are worth reading. Each format has one reader, and every reader yields the same *record*.
A *survey* checks and counts the records, and the *importer* makes messages of them. For an
upload, all of this happens in a child process.
"""
