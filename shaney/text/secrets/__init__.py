"""Finding what must never be repeated: links, keys, addresses, numbers and passwords."""
