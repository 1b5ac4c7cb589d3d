"""The package as a process meets it: imports, signals, threads and the command."""

import doctest
import os
import random
import re
import signal
import subprocess
import sys
import threading
from importlib.metadata import requires
from pathlib import Path

import pytest
from conftest import COMMAND, SAMPLES, command, random_words

import deepdfa

CRATE = Path(__file__).parents[1]


def python(*words, **options):
    result = subprocess.run(
        [sys.executable, *words], capture_output=True, text=True, check=False, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def endless(**options):
    words = random_words(500)
    labels = random.Random(0).choices([0, 1], k=500)
    return deepdfa.learn(words, labels, method="deepdfa", epochs=1_000_000, **options)


def test_numpy_is_all_that_it_needs_or_loads():
    loaded = python("-c", "import sys, deepdfa; print(*sys.modules)").split()
    assert {"torch", "pandas", "polars", "sklearn", "aalpy"}.isdisjoint(loaded)
    assert [need[:5] for need in requires("deepdfa") if "extra" not in need] == ["numpy"]


def test_the_stubs_fit_the_module(tmp_path):
    assert "Success" in python("-m", "mypy.stubtest", "deepdfa._native", cwd=tmp_path)


def test_all_that_is_public_has_a_docstring():
    for module in deepdfa, deepdfa.sklearn, deepdfa.torch:
        for item in filter(callable, (getattr(module, name) for name in module.__all__)):
            own = [f for name, f in vars(item).items() if name[0] != "_" and callable(f)]
            assert [f for f in [item, *own] if not f.__doc__ and f.__name__ != "extra_repr"] == []
    assert doctest.testmod(deepdfa) == (0, 4)


def test_ctrl_c_ends_learning():
    # A shell's background job starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        endless()


def test_other_threads_run_while_it_learns():
    started, answered = threading.Event(), threading.Event()
    threading.Thread(target=lambda: started.wait() and answered.set(), daemon=True).start()

    def watch(line):
        if answered.is_set():
            raise LookupError(line)
        started.set()

    with pytest.raises(LookupError, match=r"epoch \d+ of 1000000"):
        endless(progress=watch)


def test_a_time_limit_warns_and_progress_goes_to_stderr(capsys):
    with pytest.warns(UserWarning, match="best automaton so far"):
        model = endless(time_limit=0.5, progress=True)
    assert model.report["interruption"] == "out_of_time"
    printed = capsys.readouterr()
    assert printed.out == "" and "epoch" in printed.err


def test_the_command_keeps_its_exit_statuses():
    assert deepdfa.__version__ in command("--version").stdout
    assert command("learn", "missing.csv").returncode == command("--nonsense").returncode == 2
    advice = command("learn", SAMPLES / "normal-sessions.csv").stderr
    assert f"deepdfa learn {SAMPLES / 'normal-sessions.csv'} --kind pdfa" in advice


def test_ctrl_c_ends_the_command():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    default = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(
        [COMMAND, "monitor", SAMPLES / "protocol.dot"], **pipes, **default
    ) as run:
        print("case,event\n1,close", file=run.stdin, flush=True)
        assert "violated" in run.stdout.readline()
        run.send_signal(signal.SIGINT)
        assert run.wait(timeout=60) == -signal.SIGINT


def test_the_event_log_example(tmp_path):
    printed = python(CRATE / "examples/event_log.py", tmp_path / "model.svg")
    assert float(re.search(r"accuracy: (\S+)", printed)[1]) > 0.95
    assert printed.count("run-") == 12
    assert "login" in (tmp_path / "model.svg").read_text()


def test_the_grounding_example():
    assert float(python(CRATE / "examples/grounding.py").split()[-1]) > 0.9


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_code_runs(page, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (CRATE.parents[1] / page).read_text(), re.DOTALL)
    (tmp_path / "crates").symlink_to(CRATE.parent)
    assert blocks
    python("-W", "error::UserWarning", "-c", "\n".join(blocks), cwd=tmp_path)
