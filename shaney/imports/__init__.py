"""Reading chat exports, logs and books.

    path -> files (entries) -> detect (formats) -> corpus -> batches of records -> survey

An *entry* is a file's bytes, on disk or in a zip. A *corpus* is the entries behind one path that
are worth reading. Each format has one reader, and every reader yields the same *record*.
Reading comes in short *steps*, whatever a file holds, since an upload shares the bot's processor.
"""
