"""Words from a picture, by RapidOCR. Its models come in its package, so nothing is fetched."""

import os
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from math import atan2, degrees
from statistics import median
from typing import Any

from PIL import Image

from connectors.files.images import ink
from connectors.files.layout.lines import Layer, Rect, Rule, Word, merged_rules

SIZE = 2000


def installed() -> bool:
    return all(find_spec(name) for name in ("rapidocr", "onnxruntime"))


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reports to Microsoft unless this is set before its import.
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical", "Global.return_word_box": True})


def recognise(image: Image.Image) -> Layer:
    result = _engine()(image)
    return result
