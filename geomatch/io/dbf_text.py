"""The text of a DBF file: what it declares, and what its bytes are."""

import codecs
import re
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError, NeedsChoice
from geomatch.io.layer import Layer
from geomatch.io.text import ENCODINGS, decode, detect_encoding
from geomatch.stats.labels import is_text

_SAMPLE_VALUES = 2000
_ANSI = 0x57
_UTF16 = re.compile(rb"\xff\xfe|\xfe\xff|\0?(?:[^\0]\0){2}[^\0 ]")
# For each encoding, the values of the header's language byte that name it.
_LANGUAGES = {
    "cp437": "01 09 0b 0d 0f 11 15 18 19 1b",
    "cp737": "6a 86",
    "cp850": "02 0a 0e 10 12 14 16 1a 1d 25 37",
    "cp852": "1f 22 23 40 64 87",
    "cp857": "6b 88",
    "cp860": "24",
    "cp861": "67",
    "cp863": "1c 6c",
    "cp865": "08 17 66",
    "cp866": "26 65",
    "cp874": "50 7c",
    "cp932": "13 7b",
    "gbk": "4d 7a",
    "cp949": "4e 79",
    "cp950": "4f 78",
    "cp1250": "c8",
    "cp1251": "c9",
    "cp1252": "03 57 58 59",
    "cp1253": "cb",
    "cp1254": "ca",
    "cp1255": "7d",
    "cp1256": "7e",
    "cp1257": "cc",
    "mac-roman": "04",
    "mac-cyrillic": "96",
    "mac-latin2": "97",
    "mac-greek": "98",
}


def recoded(layer: Layer, name: str, chosen: str | None, cpg: Path | None, language: int) -> Layer:
    """Decode a table that was read as Latin-1, which keeps every byte.

    The `chosen` encoding wins. Next is the one that the .cpg or else the language byte declares, if the bytes fit it.
    """
    table = layer.table
    texts = [i for i, field in enumerate(table.schema) if is_text(field.type)]
    odd = {i: pc.unique(table[i].filter(pc.invert(pc.string_is_ascii(table[i])))) for i in texts}
    in_cpg = _in_cpg(cpg) if cpg else None
    declared = in_cpg or next((code for code, named in _LANGUAGES.items() if language in bytes.fromhex(named)), None)
    encoding = chosen or declared
    if encoding and (_is_wide(encoding) or decode(b"geomatch", encoding, name, final=False) != "geomatch"):
        fact = f"The text of {name} cannot be read as {encoding}, which a DBF file cannot hold. Export it as UTF-8."
        raise NeedsChoice(fact, "encoding", ENCODINGS, "If it is in another encoding, name that")
    sample = [column for column in table.column_names if not column.isascii()]
    sample += [value for values in odd.values() for value in values[:_SAMPLE_VALUES].to_pylist()]
    values = [value.encode("latin-1") for value in sample]
    if values and not chosen and not (declared and _fits(values, declared, not in_cpg and language == _ANSI)):
        encoding = "utf-8" if _is_utf8(values) else detect_encoding(b"\n".join(values))
        if in_cpg:
            layer = layer.noting(
                f"{name} declares {in_cpg}, but its text is not that, and was read as {encoding}. "
                "Name another with `encoding=`."
            )
    if encoding is None:
        return layer

    def right(text: str) -> str:
        return decode(text.encode("latin-1"), encoding, name, final=False)

    for i, wrong in odd.items():
        if len(wrong):
            fixed = pa.array(map(right, wrong.to_pylist()), wrong.type).take(pc.index_in(table[i], wrong))
            table = table.set_column(i, table.field(i), pc.coalesce(fixed, table[i]))
    if not all(column.isascii() for column in table.column_names):
        table = table.rename_columns([right(column) for column in table.column_names])
    return replace(layer, table=table, encoding=encoding)


def refuse_utf16(name: str, header: bytes, records: bytes, width: int) -> None:
    """Refuse a table whose first `records` hold UTF-16, which GDAL would cut off at the first zero byte."""
    offset = 1
    for at in range(32, len(header) - 31, 32):
        if header[at] == ord("\r"):
            return
        kind = header[at + 11]
        size = header[at + 16]
        cells = [records[i : i + size] for i in range(offset, len(records), max(width, 1))]
        filled = [cell for cell in cells if cell.strip(b"\0 ")]
        if kind == ord("C") and 2 * sum(bool(_UTF16.match(cell)) for cell in filled) > len(filled):
            raise GeomatchError(f"The text of {name} is UTF-16, which a DBF file cannot hold. Export it as UTF-8.")
        offset += size


def _is_wide(encoding: str) -> bool:
    return bool(re.match(r"(?i)utf[-_ ]?(16|32)", encoding))


def _in_cpg(cpg: Path) -> str | None:
    """A .cpg holds a name or a code page, such as `UTF-8`, `ANSI 1250` or `88591`."""
    with cpg.open("rb") as file:
        name = file.read(64).decode("ascii", "ignore").strip()
    name = re.sub(r"^(?:ISO ?)?8859-?(\d+)$", r"iso8859-\1", name, flags=re.IGNORECASE)
    name = re.sub(r"^(?:ANSI|OEM)? ?(\d+)$", r"cp\1", name, flags=re.IGNORECASE)
    try:
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        return None


def _fits(values: list[bytes], encoding: str, only_ansi: bool) -> bool:
    """Whether the bytes are that encoding. "ANSI" is also what Windows calls its code page in Russia or China."""
    text = _decoded(values, encoding)
    if text is None or text.isascii():
        return False
    if len(text) == sum(map(len, values)) and _is_utf8(values):
        return False
    in_runs = sum(map(len, re.findall(r"[^\0-\x7f]{3,}", text)))
    return not (only_ansi and 2 * in_runs > len(re.findall(r"[^\0-\x7f]", text)))


def _is_utf8(values: list[bytes]) -> bool:
    return not (_decoded(values, "utf-8") or "").isascii()


def _decoded(values: list[bytes], encoding: str) -> str | None:
    try:
        return "".join(decode(value, encoding, "", final=False) for value in values)
    except NeedsChoice:
        return None
