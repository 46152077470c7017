"""Pack the data of the page's interactive views. `assets/page/packing.js` unpacks it."""

import base64
import gzip
import json
from collections.abc import Mapping
from typing import Any

import numpy as np


def pack(data: Mapping[str, Any]) -> str:
    """Return data as compressed JSON, in base64, which can hold no markup."""
    text = json.dumps(data, default=_plain, separators=(",", ":"), allow_nan=False)
    return _compress(text.encode())


def planes(codes: np.ndarray) -> str:
    """Compress whole numbers. All the lowest bytes come first, since like bytes compress better."""
    width = max(1, (int(codes.max(initial=0)).bit_length() + 7) // 8)
    return _compress(codes.astype("<u4").view(np.uint8).reshape(-1, 4).T[:width].tobytes())


def _compress(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


def _plain(array: np.ndarray | np.generic) -> Any:
    """Convert an array for JSON. Its floats keep eight digits."""
    if isinstance(array, np.ndarray) and array.dtype.kind == "f":
        places = 7 - np.floor(np.log10(np.abs(array).clip(1e-300)))
        scale = 10 ** places.clip(0)
        return (np.round(array * scale) / scale).tolist()
    return array.tolist()
