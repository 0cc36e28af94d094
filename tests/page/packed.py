"""All that a page holds, read as a curious recipient would."""

import base64
import gzip
import json
import re

import numpy as np


def unpacked(html):
    """The page's text outside its data, as `html`, with the keys of that data."""
    held = {"html": re.sub(r'(type="application/gzip">)[^<]*', r"\1", html)}
    for text in re.findall(r'type="application/gzip">([^<]*)', html):
        held |= _values(*gzip.decompress(base64.b64decode(text)).split(b"\n", 1))
    return held


def _values(line, arrays):
    def with_array(value):
        if "arrayStart" not in value:
            return value
        planes = np.frombuffer(arrays, np.uint8, 4 * value["length"], value["arrayStart"]).reshape(4, -1)
        folded = planes.T.copy().view("<u4").ravel().astype(int)
        return np.where(folded % 2, -(folded + 1) // 2, folded // 2).tolist()

    return json.loads(line, object_hook=with_array)
