"""What the benchmark scripts share: their common flags, the binary, the generated inputs and the timing."""
import argparse
import math
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Optional

HERE = Path(__file__).resolve().parent


def new_parser(description: str, runs: int, keeps_data: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--mrspec", type=Path, help="the binary; by default one is built")
    parser.add_argument("--runs", type=int, default=runs)
    if keeps_data:
        parser.add_argument("--scale", default="1")
        parser.add_argument("--dir", type=Path, default=Path(os.environ.get("TMPDIR", "/tmp")) / "mrspec-bench")
    return parser


def set_up(folder: Path, binary: Optional[Path]) -> Path:
    """Makes the folder, and returns the binary to time: the given one, or one that it builds there."""
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["XDG_STATE_HOME"] = str(folder / "state")  # keeps these runs out of the user's history
    if not binary:
        binary = folder / "mrspec"
        subprocess.run(["go", "build", "-o", binary, "../cmd/mrspec"], cwd=HERE, check=True)
    return binary.resolve()


def generate(data: Path, scale: str, names: list[str]) -> None:
    missing = [name for name in names if not (data / name).exists()]
    if missing:
        subprocess.run(["go", "run", "./generate", "-dir", data, "-scale", scale, *missing], cwd=HERE, check=True)


def measure(command: list[str], cwd: Path) -> tuple[float, float]:
    """Returns seconds and peak MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command[:3]}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def take_turns(commands: dict[str, list[str]], cwd: Path, runs: int, before=lambda tool: None) -> tuple[dict[str, float], str]:
    """Runs each tool's command in turn. Returns the best seconds of each, and those with the peak memory as a line to print."""
    results = {tool: [] for tool in commands}
    for _ in range(runs):
        for tool, command in commands.items():
            before(tool)
            results[tool].append(measure(command, cwd))
    seconds = {tool: min(s for s, _ in results[tool]) for tool in commands}
    return seconds, "".join(f"  {tool} {seconds[tool]:6.3f} s {max(m for _, m in results[tool]):5.0f} MiB" for tool in commands)


def same_cell(a: str, b: str) -> bool:
    if a == b:
        return True
    try:
        return "." in a + b and math.isclose(float(a), float(b), rel_tol=1e-9, abs_tol=1e-9)
    except ValueError:
        return False


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def unset_variables(prefix: str) -> None:
    """Keeps the user's own servers and credentials out of a benchmark."""
    for variable in [variable for variable in os.environ if variable.startswith(prefix)]:
        del os.environ[variable]
