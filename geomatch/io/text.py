"""Bytes to text."""

import codecs

from geomatch.errors import GeomatchError

COMMON_ENCODINGS = (
    "utf-8",
    "cp1252",
    "cp1250",
    "cp1251",
    "iso8859-1",
    "cp850",
    "utf-16",
    "gbk",
    "big5",
    "cp932",
    "cp949",
)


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
        raise WrongEncoding(f"The text of {name} is not {encoding}.") from error


class WrongEncoding(GeomatchError):
    def __init__(self, fact: str) -> None:
        super().__init__(f"{fact} Name its encoding with --encoding.")
        self.fact = fact
