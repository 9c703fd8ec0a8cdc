"""Put the blocks of a page in reading order, and group them into articles."""

from dataclasses import replace

from ipa_yolo.document import Block

_RANKS = {"head": -2, "margin": -1, "footnote": 1, "foot": 2, "page_number": 3}
_TITLE_SIZE = 1.3


def in_reading_order(columns: list[list[Block]]) -> list[Block]:
    """Heads come first, and notes and page numbers last."""
    body = [column for column in columns if any(block.kind not in _RANKS for block in column)]
    if len(body) > 1 and {block.kind for block in body[0]} <= {"figure", "caption"} and body[0][0].kind == "figure":
        # A picture beside the opening text illustrates it, so it follows.
        first = columns.index(body[0])
        columns = [*columns[:first], *columns[first + 1 :]]
        columns.insert(columns.index(body[1]) + 1, body[0])
    return sorted((block for column in columns for block in column), key=lambda block: _RANKS.get(block.kind, 0))


def in_articles(blocks: list[Block]) -> list[Block]:
    """A large heading after other matter opens an article; heads and page numbers belong to none."""
    number, has_body, numbered = 1, False, []
    for block in blocks:
        if block.kind == "heading" and block.lines[0].size > _TITLE_SIZE and has_body:
            number, has_body = number + 1, False
        has_body |= block.kind in ("text", "table")
        numbered.append(block if block.is_furniture else replace(block, article=number))
    return numbered
