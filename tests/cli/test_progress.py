import sys

import pytest

from policy_check_cli import progress


@pytest.mark.parametrize("on_a_terminal", [True, False])
def test_the_bar_shows_only_on_a_terminal_and_is_wiped(monkeypatch, capsys, on_a_terminal):
    monkeypatch.setattr(progress, "_DELAY_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: on_a_terminal)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress_bar() as advance:
        advance(1_000_000, 3_000_000)
    bar = f"[{'#' * 10}{'.' * 20}] 1.0 of 3.0 MB"
    assert capsys.readouterr().err == (f"\r{bar}\r\r{' ' * len(bar)}\r" if on_a_terminal else "")
