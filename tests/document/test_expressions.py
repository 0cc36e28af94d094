from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import geomatch
from geomatch import GeomatchError
from geomatch.document.expressions import Expression
from tests.support import snapshot

NULL = np.nan
FRAME = pd.DataFrame(
    {"x": [4, 0, None, 1, 1], "y": [2, 0, 3, -1, 5], "a b": [1, 2, 3, 4, 5], "state": ["GA", "AL", None, "GA", "a&b"]}
)
DOCUMENT = snapshot(FRAME)


def evaluated(text):
    return Expression.from_plain(text, DOCUMENT.find).evaluate(DOCUMENT).values


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x / y", [2, NULL, NULL, -1, 0.2]),
        ("log(x)", [np.log(4), NULL, NULL, 0, 0]),
        ("-X ^ 2 + `a b` * 1e1", [-6, 20, NULL, 39, 49]),
        ("x ** 0", [1, 1, NULL, 1, 1]),
        ("SQRT (y)", [2**0.5, 0, 3**0.5, NULL, 5**0.5]),
        ("rank(x)", FRAME.x.rank()),
        ("z(x)", (FRAME.x - FRAME.x.mean()) / FRAME.x.std()),
        ("x / sum(x)", FRAME.x / 6),
        ("fill(x, mean(x))", FRAME.x.fillna(FRAME.x.mean())),
        ("y / sum(x)", FRAME.y / 6),
        ("~(x > 0) & y >= 0", [0, 1, NULL, 0, 0]),
        ("y + 1e400", [NULL] * 5),
        ("x > 0 & y > 0", [1, 0, NULL, 0, 1]),
        ("x > 0 OR y = 3", [1, 0, 1, 1, 1]),
        ("not (x > 0 and y < 0)", [1, 1, 1, 0, 1]),
        ("0 < y <= 3", [1, 0, 1, 0, 0]),
        ("x <> 1", [1, 1, NULL, 0, 0]),
        ("state == 'GA'", [1, 0, NULL, 1, 0]),
        ('state not in ("AL", "a&b")', [1, 0, NULL, 1, 0]),
        ("y in [2, -1]", [1, 0, 0, 1, 0]),
        ("isnull(state) + fill(x, 7)", [4, 0, 8, 1, 1]),
        ("ifelse(y > 0, log(y), 0)", [np.log(2), 0, np.log(3), 0, np.log(5)]),
        ("round(y / 2)", [1, 0, 2, -1, 3]),
        ("9 ** 9 ** 9 ** 9", [NULL] * 5),
    ],
)
def test_values(text, expected):
    np.testing.assert_allclose(evaluated(text), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os')", "no function __import__"),
        ("x.y", "not understood"),
        ("[x for x in y]", "no column “for”"),
        ("log(x, 2)", "takes 1 value"),
        ("state + 1", "state is not numeric"),
        ("x > 'a b'", "backticks"),
        ("x +", "brackets"),
        ("x # y", "stray"),
        ("+".join("x" * 300), "operations"),
        ("(" * 900 + "x" + ")" * 900, "not understood"),
        ("x" * 3000, "at most"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_expression_is_refused(text, message):
    with pytest.raises(GeomatchError, match=message):
        evaluated(text)


def test_nulls_are_counted_by_their_cause():
    notes = []
    geomatch.read(FRAME, derive="r = x / y", notify=notes.append)
    assert [note[:31] for note in notes] == ["r is null in 1 row where it is ", "r is null in 1 row with a missi"]


WORDS = [
    "x",
    "y",
    "`a b`",
    "state",
    "'GA'",
    '"',
    "1",
    "1e999",
    "9" * 400,
    ".5",
    "True",
    "log(",
    "min(",
    "isnull(",
    "_0(",
]
WORDS += [*"()[],+-*/%^<>=!&|~.:@{}\\\0 ", " in ", " not ", " and ", "lambda", "f'", "1j", "0x1"]


@settings(max_examples=10 * settings.default.max_examples)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=8).map("".join))
def test_any_text_gives_finite_numbers_or_a_message_and_reads_back_the_same(text):
    with suppress(GeomatchError):
        expression = Expression.from_plain(text, DOCUMENT.find)
        values = expression.evaluate(DOCUMENT).values
        assert values.shape == (5,) and not np.isinf(values).any()
        np.testing.assert_array_equal(evaluated(expression.to_plain(DOCUMENT.name)), values)
