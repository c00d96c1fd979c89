import shlex
import sys
from pathlib import Path

import pytest

from ers_env.parsing import command_line


def test_a_posix_shell_reads_a_printed_command_back(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    words = ["ers", "report", "Ann's $HOME & (co)", "", "Zone Type=a*"]
    assert shlex.split(command_line(*words)) == words
    assert command_line("ers", Path("runs"), "--steps", 5) == "ers runs --steps 5"


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\runs\1", r"C:\runs\1"),
        ("--where=task=go", "--where=task=go"),
        (r"C:\Ann's runs", r'''"C:\Ann's runs"'''),
        ("R&D", '"R&D"'),
        ("my runs\\", r'"my runs\\"'),
        ('say "go"', '"say ""go"""'),
        ("", '""'),
    ],
)
def test_a_printed_command_is_quoted_for_windows(monkeypatch, word, quoted):
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line("ers", word) == f"ers {quoted}"
