from shaney.text.cleaning import clean_all, without_holes


def learned_texts(messages):
    """Clean some messages in one batch, and return their texts as an export shows them."""
    return list(map(without_holes, clean_all(messages)))
