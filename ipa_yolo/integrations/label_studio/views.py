"""The two labelling interfaces. In both a box has a text to retype, as hundreds of label buttons are unusable."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, cast
from xml.sax.saxutils import quoteattr

from ipa_yolo import alphabet
from ipa_yolo.data.lines import Line, Word, flat
from ipa_yolo.integrations.label_studio.keys import CODES, GROUPS
from ipa_yolo.reader.neighbours import around
from ipa_yolo.sample import boxes_of, spelled

View = Literal["words", "glyphs"]
MODEL_VERSION = "ipa-yolo"
_FONTS = "'Charis SIL', 'Doulos SIL', 'Gentium Plus', 'Times New Roman', serif"
_STYLE = f"""
.keys {{ display: flex; flex-wrap: wrap; gap: 10px 4px }}
.key {{ min-width: 42px; text-align: center; font: 12px monospace }}
.key * {{ margin: 0 !important; padding: 0; line-height: 1.25 }}
.symbol, .symbol * {{ user-select: all; font: 22px {_FONTS} }}
.lsf-textarea-tag__item, .lsf-textarea-tag__input {{ height: 40px !important; max-height: none !important }}
.lsf-textarea-tag__input {{ font: 22px/38px {_FONTS} !important }}
"""


def _key(symbol: str, code: str) -> str:
    shown = f'<View className="symbol"><Header size="5" value={quoteattr(alphabet.shown(symbol))}/></View>'
    return f'<View className="key">{shown}' + f'<Header size="5" value={quoteattr(code)}/>' * bool(code) + "</View>"


def _palette() -> str:
    groups = {title: [_key(symbol, "\\" + code) for code, symbol in group.items()] for title, group in GROUPS.items()}
    others = (s for s in alphabet.SYMBOLS if len(s) == 1 and not s.isascii() and s not in CODES.values())
    groups["Others, to copy"] = [_key(symbol, "") for symbol in others]
    panels = (
        f'<Panel value={quoteattr(title)}><View className="keys">{"".join(keys)}</View></Panel>'
        for title, keys in groups.items()
    )
    return f"<Collapse>{''.join(panels)}</Collapse>"


def label_config(view: View) -> str:
    return f"""<View>
<Style>{_STYLE}</Style>
<Image name="image" value="$image" zoomControl="true" maxWidth="100%" maxHeight="60vh"/>
<Rectangle name="{view}" toName="image" canRotate="false" strokeWidth="1" strokeColor="#1f6feb" opacity="0.05"/>
<TextArea name="text" toName="image" perRegion="true" editable="true" maxSubmissions="1" rows="1"
  displayMode="region-list" placeholder="Type what is printed"/>
<Header size="5" value="Retype what is wrong. For a missing key, type its code or copy the symbol from here:"/>
{_palette()}
</View>"""


def view_of(config: str) -> View | None:
    found = re.search(r'<Rectangle\s[^>]*name="(words|glyphs)"', config)
    return cast(View, found[1]) if found else None


def regions_in(lines: Sequence[Line], view: View) -> list[Word]:
    """The labels that each box of the view stands for."""
    return [word for line in lines for word in line] if view == "words" else [[label] for label in flat(list(lines))]


def shown_text(labels: Word, view: View) -> str:
    text = spelled(labels) if view == "words" else labels[0].symbol
    text = (alphabet.shown(text) if len(labels) == 1 else text).replace("\\", "\\\\")
    # Few fonts can underline a hanzi, and a browser then shows neither.
    return text.replace(CODES["u1"], "\\u1").replace(CODES["u2"], "\\u2")


def results(regions: Mapping[str, Word], view: View, window: Sequence[int]) -> list[dict[str, Any]]:
    """Label Studio's results for a picture that shows this window of the page."""
    x, y, width, height = window[0], window[1], window[2] - window[0], window[3] - window[1]
    listed = []
    for name, labels in regions.items():
        box = (around(boxes_of(labels)).astype(float) - (x, y, x, y)) / (width, height, width, height)
        left, top, right, bottom = (100 * box.clip(0, 1)).tolist()
        value = {"x": left, "y": top, "width": right - left, "height": bottom - top, "rotation": 0}
        common = {"id": name, "to_name": "image", "original_width": width, "original_height": height}
        listed.append(common | {"from_name": view, "type": "rectangle", "value": value})
        listed.append(
            common | {"from_name": "text", "type": "textarea", "value": value | {"text": [shown_text(labels, view)]}}
        )
    return listed
