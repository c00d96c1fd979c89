"""Text is read as people's programs save it."""

import json
import zipfile

import pytest

from ers_agents.loading import know_agent
from ers_env import InputError
from ers_env.files import decode
from ers_env.stored import read_stamped, stamp

UNICODE = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"
WORDS = "rt ± 1", "Réaktion (µs);größe", "élève,temps", "São João", "“human”", "🂡♠", "时间,条件"
TIMES = [414, 535, 412, 362, 437, 465, 382, 457, 575, 469, 441, 597]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_unicode_with_any_line_end_gives_the_same_text_quietly(line_end):
    for words in "rt", *WORDS:
        text = f"{words}\n412\n389\n"
        for encoding in UNICODE:
            assert decode(text.replace("\n", line_end).encode(encoding), "file", "") == text


@pytest.mark.parametrize(
    ("words", "encoding", "name"),
    [
        ("Temps de réaction;Élève;Réponse", "cp1252", "Windows-1252"),
        ("提案手法", "cp932", "CP932"),
        ("Время реакции", "cp1251", "Windows-1251"),
    ],
)
def test_a_guessed_encoding_is_named(words, encoding, name):
    text = f"{words}\n412\n389\n"
    with pytest.warns(UserWarning, match=f"file is not Unicode, and was read as {name}"):
        assert decode(text.encode(encoding), "file", "") == text


def test_an_accent_far_into_a_file_counts():
    text = "412,x\n" * 100_000 + "389,Zoë\n"
    assert decode(text.encode(), "file", "") == text


@pytest.mark.parametrize("data", [b"PK\3\4\0\0\0\0", b"\x89PNG\r\n\x1a\n\0\0\0\r", b"\xff\xfea"])
def test_a_binary_file_is_told_to_be_saved_as_csv(ers, tmp_path, data):
    for name in "times.dat", "times.xlsx":
        (tmp_path / name).write_bytes(data)
        status, _, err = ers("fit-latency", tmp_path / name)
        assert status == 2 and "save it as CSV" in err


def test_the_flag_overrides_the_guess(ers, tmp_path):
    (path := tmp_path / "times.csv").write_bytes("\n".join(["é", *map(str, TIMES)]).encode("cp850"))
    assert "--encoding" in ers("fit-latency", path)[2]
    _, out, err = ers("fit-latency", path, "--encoding", "cp850")
    assert "column 'é'" in out and not err
    assert "is not text in utf-8" in ers("fit-latency", path, "--encoding", "utf-8")[2]
    for name in "klingon", "base64", "":
        assert "is not an encoding" in ers("fit-latency", path, "--encoding", name)[2]


def test_python_source_states_its_own_encoding(tmp_path):
    for name, text in (
        ("agent", "import word\npolicy = lambda _: 'я' + word.W"),
        ("word", "W = 'ж'"),
    ):
        (tmp_path / f"{name}.py").write_bytes(f"# coding: cp1251\n{text}".encode("cp1251"))
    assert know_agent(f"{tmp_path}/agent.py:policy").policy.function(None) == "яж"


def test_json_is_read_in_any_unicode_and_never_guessed(tmp_path):
    content, path = stamp("run", 1) | {"name": "Zoë"}, tmp_path / "run.json"
    for encoding in UNICODE:
        path.write_bytes(json.dumps(content, ensure_ascii=False).encode(encoding))
        assert read_stamped(path, "run", 1) == content
    path.write_bytes(json.dumps(content, ensure_ascii=False).encode("cp1252"))
    with pytest.raises(InputError, match="is not an ers run file"):
        read_stamped(path, "run", 1)


def write_workbook(path, **sheets):
    """Write the least of an .xlsx file that a reader needs."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationship Id="{{0}}" Type="{schema}/{{1}}" Target="{{0}}.xml"/>'.format
    with zipfile.ZipFile(path, "w") as book:
        links = {
            "_rels/.rels": link("xl/workbook", "officeDocument"),
            "xl/_rels/workbook.xml.rels": "".join(link(name, "worksheet") for name in sheets),
        }
        for name, text in links.items():
            book.writestr(name, f"<Relationships>{text}</Relationships>")
        tabs = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{schema}"><sheets>{tabs}</sheets></workbook>'
        )
        for name, rows in sheets.items():
            text = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(f"xl/{name}.xml", f"<worksheet><sheetData>{text}</sheetData></worksheet>")


def test_a_workbook_gives_the_same_fit_as_its_csv(ers, tmp_path):
    rows = [("trial", "rt"), *enumerate(TIMES, 1)]
    for name in "times.csv", "text.xls":
        (tmp_path / name).write_text("".join(f"{n},{ms}\n" for n, ms in rows))
    write_workbook(tmp_path / "one.xlsx", empty=[], data=rows)
    write_workbook(tmp_path / "two.xlsx", notes=[("age", 31)], data=rows)
    expected = ers("fit-latency", tmp_path / "times.csv")
    assert "times used: 12" in expected[1]
    for name in "one.xlsx", "text.xls":
        assert ers("fit-latency", tmp_path / name) == expected
    _, out, err = ers("fit-latency", tmp_path / "two.xlsx")
    assert out == expected[1] and "only the longest, 'data', was read" in err
