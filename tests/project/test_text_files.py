"""Text is read as people's programs save it."""

import pytest

from ers_env import InputError
from ers_env.files import read_text

UNICODE = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"
WESTERN = "rt ± 1", "Réaktion (µs);größe", "élève,temps", "São João", "“human”"
CASES = [
    *((words, encoding) for words in WESTERN for encoding in (*UNICODE, "cp1252")),
    *((words, encoding) for words in ("🂡♠", "时间,条件") for encoding in UNICODE),
    ("試行,正誤、練習", "cp932"),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end_gives_the_same_text(tmp_path, line_end):
    for words, encoding in CASES:
        text = f"{words}\n412\n389\n"
        (tmp_path / "file").write_bytes(text.replace("\n", line_end).encode(encoding))
        assert read_text(tmp_path / "file", "file") == text, encoding


def test_an_accent_far_into_a_file_counts(tmp_path):
    text = "412,x\n" * 100_000 + "389,Zoë\n"
    for encoding in "utf-8", "cp1252":
        (tmp_path / "file").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "file", "file") == text


@pytest.mark.parametrize("data", [b"PK\3\4\0\0\0\0", b"\x89PNG\r\n\x1a\n\0\0\0\r", b"\xff\xfea"])
def test_what_is_no_text_is_refused(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(InputError, match="is not text"):
        read_text(tmp_path / "file", "file")
