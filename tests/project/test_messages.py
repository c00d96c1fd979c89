"""A mistake ends in one message, which names its cause and what the user gave."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from ers_env import InputError, Options
from ers_env.parsing import command_line
from programs import python
from tables import SAMPLES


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


def test_an_unfinished_run_names_the_command_that_finishes_it(ers, tmp_path):
    run = shutil.copytree(SAMPLES / "run-v1", tmp_path / "Ann's run")
    (run / "policy.safetensors").unlink()
    assert command_line("ers", "train", "--resume", "--out", run) in ers("eval", run)[2]


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        (r"C:\runs\1", r"cannot read the policy file C:\runs\1"),
        ("d:/runs/lr=0.1", "cannot read the policy file d:"),
        ("10:30/run", "cannot read the policy file 10:30"),
        ("rsk:latency=380/54/66", "did you mean 'risk'"),
        ("rsk:0.5", "did you mean 'risk'"),
    ],
)
def test_a_missing_path_is_told_from_a_misspelt_name(ers, agent, message):
    status, _, err = ers("eval", agent)
    assert status == 2 and message in err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["never", "--NUM_playrs=2"], "did you mean '--num-players'"),
        (["--no-slap-inn", "never"], "did you mean '--no-slap-in'"),
        (["never", "--games", 1, "more"], "unrecognized arguments: more"),
    ],
)
def test_a_word_that_no_flag_takes_is_refused(ers, words, message):
    status, _, err = ers("eval", *words)
    assert status == 2 and message in err


@pytest.mark.parametrize(
    "words",
    [
        "[enforce fail at alloc_cpu.cpp:127] err == 0. DefaultCPUAllocator: can't allocate memory",
        "CUDA out of memory. Tried to allocate 2.00 GiB",
        "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
    ],
)
def test_pytorch_out_of_memory_is_one_message(ers, monkeypatch, words):
    def fail(args):
        raise RuntimeError(words)

    monkeypatch.setattr("ers_training.cli.train.run", fail)
    status, _, err = ers("train")
    assert status == 2 and err.startswith("ers: out of memory") and "--layers" in err
    words = "a bug, which must keep its traceback"
    with pytest.raises(RuntimeError, match="a bug"):
        ers("train")


def test_the_installed_pytorch_says_it_in_words_that_we_know(ers, monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr("ers_training.cli.train.run", lambda args: torch.empty(2**60))
    assert ers("train")[2].startswith("ers: out of memory")


@pytest.mark.parametrize("command", [["eval", "never", "--config"], ["sweep"]])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("burn" + ".a" * 2000 + " = 1", "nested"),
        ("burn = " + "[" * 2000 + "]" * 2000, "nested"),
        ("seed = " + "9" * 5000, "digits"),
        ("flip = [0x" + "f" * 5000 + "]", "digits"),
    ],
    ids=["key", "list", "decimal", "hexadecimal"],
)
def test_toml_that_python_chokes_on_is_one_message(ers, tmp_path, command, text, message):
    (tmp_path / "odd.toml").write_text(text)
    status, _, err = ers(*command, tmp_path / "odd.toml")
    assert status == 2 and "odd.toml" in err and message in err and err.count("\n") == 1


def test_a_value_too_deep_to_print_is_refused_all_the_same():
    deep = []
    for _ in range(100_000):
        deep = [deep]
    with pytest.raises(InputError, match="burn must be"):
        Options(burn=deep)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' names are always Unicode")
def test_a_name_that_the_locale_cannot_encode_works_or_is_explained(tmp_path):
    shutil.copy(SAMPLES / "run-v1" / "policy.safetensors", tmp_path / "été")
    (tmp_path / "grid.toml").write_text('against = "./été"', encoding="utf-8")
    script = """if True:
        import sys
        from ers_training.cli import main
        table = ["--games", "2", "--num-players", "2", "--max-cycles", "2"]
        assert main(["eval", sys.argv[1], *table, "--games-out", sys.argv[1] + ".csv"]) == 0
        assert main(["sweep", "grid.toml"]) == 2
        assert main(["eval", "never", *table, "--games-out", "\\xe9.csv"]) == 2
    """
    in_ascii = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = python("-c", script, "été", cwd=tmp_path, env=in_ascii)
    assert done.stderr.count("PYTHONUTF8=1") == 2 and ".draft" not in done.stderr
    assert len((tmp_path / "été.csv").read_text(encoding="utf-8").splitlines()) == 3
