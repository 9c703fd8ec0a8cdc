"""Error rates and confusions, for transcribed pages and for boxes."""
