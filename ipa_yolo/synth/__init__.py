"""The renderer: fonts, invented text, typesetting and wear."""
