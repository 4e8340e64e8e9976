"""Times the TUI through a pseudo-terminal: its first frame, its answer to keys, and its rest.

Run it as: python3 tests/bench/tui.py build/devinfo [LIBRARY]
"""

import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Optional, Union

KERNELS = 40_000
QUIET_SECONDS = 0.02
DOWN, RIGHT, LEFT, PAGE_DOWN = "\033OB", "\033OC", "\033OD", "\033[6~"


class Terminal:
    def __init__(self, command: list[Union[str, Path]], columns: int, rows: int) -> None:
        self.fd, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        env = {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"}
        self.started = time.perf_counter()
        self.process = subprocess.Popen(command, stdin=child, stdout=child, stderr=child, env=env)
        os.close(child)

    def wait_for(self, text: str) -> float:
        """Milliseconds from the start until `text` has been sent."""
        seen = b""
        while text.encode() not in seen:
            if not select.select([self.fd], [], [], 120)[0]:
                raise TimeoutError(f"the TUI never showed {text!r}")
            try:
                seen += os.read(self.fd, 1 << 16)
            except OSError as error:
                raise RuntimeError(f"the TUI ended after {seen[-300:]!r}") from error
        return 1000 * (time.perf_counter() - self.started)

    def read_frames(self, quiet: float) -> list[float]:
        """The time of each read, until there is a pause."""
        times = []
        while select.select([self.fd], [], [], quiet)[0]:
            os.read(self.fd, 1 << 16)
            times.append(time.perf_counter())
        return times

    def press(self, key: str, quiet: float = QUIET_SECONDS) -> tuple[float, float]:
        """Milliseconds until the first and the last byte that a key causes."""
        start = time.perf_counter()
        os.write(self.fd, key.encode())
        select.select([self.fd], [], [], 1)
        times = self.read_frames(quiet) or [float("inf")]
        return 1000 * (times[0] - start), 1000 * (times[-1] - start)

    def activity(self) -> tuple[int, int]:
        """Nanoseconds on a CPU, and times put on one, over all threads."""
        fields = [path.read_text().split()
                  for path in Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")]
        return sum(int(f[0]) for f in fields), sum(int(f[2]) for f in fields)


@contextmanager
def running(*command: Union[str, Path], columns: int = 160, rows: int = 48) -> Iterator[Terminal]:
    terminal = Terminal(list(command), columns, rows)
    try:
        yield terminal
    finally:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.fd)


def first_frame(*command: Union[str, Path]) -> float:
    """The footer is the last part of a frame to be sent."""
    times = []
    for _ in range(15):
        with running(*command) as terminal:
            times.append(terminal.wait_for("quit"))
    return statistics.median(times)


def redraw(terminal: Terminal, keys: list[str]) -> float:
    return statistics.median(terminal.press(key)[1] for key in keys)


def write_log(path: Path) -> Path:
    """A build log whose names are as long as a template library's."""
    with open(path, "w") as log:
        for number in range(KERNELS):
            name = f"tile_{number}_" + "of_a_matrix_product_" * 8
            log.write(f"ptxas info    : Compiling entry function '_Z{len(name)}{name}Pfi' for "
                      f"'sm_90'\nptxas info    : Used {16 + number % 200} registers, used 1 "
                      f"barriers, {number % 48 * 1024} bytes smem\n")
    return path


def with_kernels(devinfo: Path, library: Path) -> dict[str, float]:
    figures = {"first_frame_reading_ms": first_frame(devinfo, "--tui", library)}
    with running(devinfo, "--tui", library) as terminal:
        figures["kernels_loaded_ms"] = terminal.wait_for("Occup.")
        terminal.read_frames(0.3)
        figures["key_kernels_move_ms"] = redraw(terminal, [DOWN] * 60)
        figures["key_kernels_page_ms"] = redraw(terminal, [PAGE_DOWN] * 40)
        sorts = [terminal.press(RIGHT, quiet=0.6) for _ in range(5)]
        figures["key_kernels_sort_ms"] = statistics.median(first for first, _ in sorts)
        figures["kernels_sorted_ms"] = statistics.median(last for _, last in sorts)
        terminal.press("/")
        letters = [terminal.press(key, quiet=0.1) for key in "_1\177\177" * 5]
        figures["key_kernels_filter_ms"] = statistics.median(first for first, _ in letters)
        figures["kernels_filtered_ms"] = max(last for _, last in letters)
        terminal.press("\r")
        terminal.press("\r")
        terminal.press(DOWN)
        figures["key_kernel_occupancy_ms"] = redraw(terminal, [RIGHT, LEFT] * 30)
    return figures


def measure(devinfo: Path, library: Optional[Path]) -> dict[str, float]:
    """Medians at 160x48. Without a library, the kernels come from a made-up log of 40,000.

    A key's time is to the last byte of its frame. Sorting and filtering go on behind later
    frames, so they have two figures: to the key's own frame, and to the finished table.
    """
    figures = {"first_frame_probing_ms": first_frame(devinfo)}
    with running(devinfo, "--tui", "-d", "h100", "-b", "256", "-r", "72") as terminal:
        terminal.wait_for("quit")
        terminal.read_frames(0.3)
        figures["key_occupancy_ms"] = redraw(terminal, [RIGHT, LEFT] * 30)
        before = terminal.activity()
        time.sleep(2)
        after = terminal.activity()
        figures["idle_cpu_ms"] = (after[0] - before[0]) / 1e6
        figures["idle_wakeups"] = after[1] - before[1]
    with tempfile.TemporaryDirectory() as folder:
        figures.update(with_kernels(devinfo, library or write_log(Path(folder, "build.log"))))
    return figures


if __name__ == "__main__":
    paths = [Path(argument).resolve() for argument in sys.argv[1:]]
    for label, figure in measure(paths[0], paths[1] if len(paths) > 1 else None).items():
        print(f"{label:26} {figure:9.2f}")
