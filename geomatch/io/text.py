"""Bytes to text."""

import codecs

from geomatch.errors import GeomatchError


def detect_encoding(data: bytes) -> str:
    import chardet

    return chardet.detect(data, max_bytes=max(len(data), 1), prefer_superset=True)["encoding"] or "utf-8"


def decode(data: bytes, encoding: str, name: str, final: bool = True) -> str:
    """Without `final`, a last character that a field's width cut in half is dropped."""
    try:
        b"a".decode(encoding, "ignore")  # refuses codecs that are not for text
        return codecs.getincrementaldecoder(encoding)().decode(data, final)
    except LookupError:
        raise GeomatchError(f"“{encoding}” is no text encoding. Common ones are utf-8 and cp1252.") from None
    except UnicodeError as error:
        raise WrongEncoding(f"The text of {name} is not {encoding}. Name its encoding with --encoding.") from error


class WrongEncoding(GeomatchError):
    pass
