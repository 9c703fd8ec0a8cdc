"""What a linguist takes from a document: the entries of word lists, and the readings of tables."""
