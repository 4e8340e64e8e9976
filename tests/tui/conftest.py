import shutil
import tempfile
from pathlib import Path
from typing import Iterator

import pytest

from tmux import Tui


@pytest.fixture
def tui() -> Iterator[Tui]:
    # A socket's path has to be short, which pytest's own folders are not.
    terminal = Tui(Path(tempfile.mkdtemp(prefix="tui")))
    yield terminal
    terminal.close()
    shutil.rmtree(terminal.folder)
