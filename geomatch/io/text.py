"""Bytes to text."""

import codecs

from geomatch.core.errors import GeomatchError, NeedsChoice

# The likeliest first. Other DOS, ISO and mainframe pages look much like these, and are far rarer.
ENCODINGS = (
    "utf-8", "cp1252", "cp1250", "cp1251", "iso8859-1", "cp850", "utf-16", "gbk", "big5", "cp932", "cp949", "euc-jp",
    "koi8-r", "cp866", "cp874", "iso8859-2", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "mac-roman",
)  # fmt: skip
_DETECTED = (*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32")


def detect_encoding(data: bytes) -> str:
    """The likeliest encoding of text that declares none."""
    import chardet

    guess = chardet.detect(data, max_bytes=max(len(data), 1), prefer_superset=True, include_encodings=_DETECTED)
    return guess["encoding"] or "utf-8"


def decode(data: bytes, encoding: str, name: str, final: bool = True) -> str:
    """Without `final`, a last character that a field's width cut in half is dropped."""
    try:
        b"a".decode(encoding, "ignore")  # refuses codecs that are not for text
        return codecs.getincrementaldecoder(encoding)().decode(data, final)
    except LookupError:
        raise GeomatchError(f"“{encoding}” is not a text encoding. Common ones are utf-8 and cp1252.") from None
    except UnicodeError as error:
        raise wrong_encoding(f"The text of {name} is not {encoding}.") from error


def wrong_encoding(fact: str) -> NeedsChoice:
    """The error that asks for an encoding."""
    return NeedsChoice(fact, "encoding", ENCODINGS, "Name its encoding")
