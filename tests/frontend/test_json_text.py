import pytest

from pexgraph.frontend.json_text import parse_json
from pexgraph.middle.diagnostics import PexgraphError


@pytest.mark.parametrize(
    ("data", "line", "column", "cause"),
    [
        (b" \n", 1, 1, "empty"),
        (b'{"a": 1,\n}', 2, 1, "comma"),
        (b"{\n  // why\n}", 2, 3, "comments"),
        ('{"雨": “x”}'.encode(), 1, 7, "curly"),
        ('{"a"： 1}'.encode(), 1, 5, "full-width"),
        (b"```json\n{}\n```", 1, 1, "Markdown"),
        (b"{'a': 1}", 1, 2, "double quotes"),
        (b'{"a": NaN}', 1, 7, "finite"),
        (b'{"a": "x\ny"}', 1, 9, "line break"),
        (b'{"a": "bg\\dock"}', 1, 11, "backslash"),
        (b'{"a": 1,\r\n "a": 2}', 2, 2, "repeated"),
        (b'{"a": [', 1, 7, "ends in the middle"),
        (b'{"a": "x', 1, 8, "ends in the middle"),
        (b'{"a": 1} {}', 1, 10, "more text"),
        (b'{"a": 1, 2: 3}', 1, 10, "a key must be"),
        (b'["a", "\\ud83d."]', 1, 14, "surrogate"),
        (b'{"a\\"": {}, "a\\"": {}}', 1, 13, "repeated"),
        ("{}".encode("utf-16"), 1, 1, "UTF-16"),
        ("{}".encode("utf-16-be"), 1, 1, "UTF-16"),
        ('{\n"é": 1}'.encode("cp1252"), 2, 2, "ANSI"),
        (b"[" * 101 + b"]" * 101, 1, 101, "nested"),
        (b'["]]", ' + b"[" * 1000, 1, 107, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_json_slips_are_named(data, line, column, cause):
    with pytest.raises(PexgraphError) as caught:
        parse_json(data, "g.json")
    (fault,) = caught.value.diagnostics
    assert (fault.place.line, fault.place.column) == (line, column)
    assert cause in fault.message
