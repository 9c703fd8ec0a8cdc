"""Parts of the HTML reports on a dataset."""

from base64 import b64encode

import cv2
import numpy as np

_STYLE = "td,th{padding:2px 12px;text-align:right}td:first-child{font-size:26px}img{display:block}"


def html_picture(grey: np.ndarray) -> str:
    return f'<img alt="" src="data:image/png;base64,{b64encode(cv2.imencode(".png", grey)[1].tobytes()).decode()}">'


def html_page(title: str, body: str) -> str:
    return f'<!doctype html><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>{body}'
