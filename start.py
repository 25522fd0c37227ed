"""Set Corrigo up in `.venv`, if that is not done yet, and start it.

Arguments go to the game, as in `python start.py list`. With `--set-up` it is not started.
This file needs no package, and even an old Python can run it far enough to be told so.
"""

import hashlib
import os
import platform
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHONS = ((3, 11), (3, 15))
TORCH_INDEX = os.environ.get("CORRIGO_TORCH_INDEX", "https://download.pytorch.org/whl/cpu")


def why_not(target: str, python: "tuple[int, ...]", system_version: str) -> str:
    """One sentence on why Corrigo cannot run on such a computer, or nothing if it can.

    `target` is the system and processor that Python was built for, such as `win-amd64`.
    `system_version` is that of macOS, or on Linux that of glibc.
    """
    version = tuple(int(part) for part in system_version.split(".")[:2] if part)
    if not PYTHONS[0] <= python <= PYTHONS[1]:
        return "Corrigo needs Python 3.11 to 3.15, and this is {}.{}.".format(*python)
    if target == "macos-x86_64":
        return "Corrigo needs PyTorch, which is no longer made for Intel Macs or an Intel Python."
    if target == "win-arm64":
        return "PyTorch has no build for this ARM Python, so install the x64 Python and use that."
    if target not in ("linux-x86_64", "linux-aarch64", "win-amd64", "macos-arm64"):
        return f"Corrigo needs PyTorch, which is not made for {target}."
    if target.startswith("linux") and version < (2, 28):
        return "Corrigo needs PyTorch, which needs a Linux with glibc 2.28 or newer."
    if target.startswith("macos") and version < (13,):
        return "Corrigo needs macOS 13 or newer."
    if target.startswith("macos") and version < (14,) and python > (3, 13):
        return "On macOS 13 Corrigo needs Python 3.11, 3.12 or 3.13."
    return ""


def this_computer() -> "tuple[str, tuple[int, ...], str]":
    if platform.system() == "Darwin":
        return f"macos-{platform.machine()}", sys.version_info[:2], platform.mac_ver()[0]
    target = sysconfig.get_platform()
    if sysconfig.get_config_var("Py_GIL_DISABLED") or platform.python_implementation() != "CPython":
        target = "this kind of Python"
    return target, sys.version_info[:2], platform.libc_ver()[1]


def python_in(venv: Path) -> str:
    return str(venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def set_up(venv: Path = VENV, requirements: Path = ROOT / "requirements.txt") -> None:
    """Each step can be repeated, and the stamp is written last, so a failure leaves no trap."""
    stamp, digest = venv / ".set-up", hashlib.sha256(requirements.read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == digest and Path(python_in(venv)).exists():
        return
    reason = why_not(*this_computer())
    if reason:
        sys.exit(reason)
    print("1/3  Making a folder for Corrigo's packages.", file=sys.stderr)
    same = f"import pip, sys; assert sys.version_info[:2] == {sys.version_info[:2]}"
    if not (Path(python_in(venv)).exists() and _succeeds(python_in(venv), "-c", same, quiet=True)):
        _must(sys.executable, "-m", "venv", "--clear", str(venv))
    pip = python_in(venv), "-m", "pip", "install", "--only-binary=:all:"
    print("2/3  Installing PyTorch, which is a few hundred megabytes.", file=sys.stderr)
    if platform.system() == "Linux":
        # PyPI's torch for Linux brings gigabytes of CUDA, which the game does not use.
        torch = "--no-deps", f"torch=={'2.15.0' if sys.version_info >= (3, 15) else '2.13.0'}+cpu"
        if not _succeeds(*pip, *torch, quiet=True):
            _must(*pip, *torch, "--index-url", TORCH_INDEX)
    print("3/3  Installing the other packages.", file=sys.stderr)
    _must(*pip, "-r", str(requirements))
    stamp.write_text(digest)


def _succeeds(*command: str, quiet: bool = False) -> bool:
    """Progress goes to stderr, which leaves stdout to the game's own command."""
    errors = subprocess.DEVNULL if quiet else None
    return subprocess.call(command, stdout=sys.__stderr__, stderr=errors) == 0


def _must(*command: str) -> None:
    if not _succeeds(*command):
        sys.exit("The set-up failed for the reason above. Mend that, and run this again.")


if __name__ == "__main__":
    try:
        set_up()
        if sys.argv[1:] != ["--set-up"]:
            game = [python_in(VENV), str(ROOT / "main.py"), *sys.argv[1:]]
            # Windows has no exec that keeps the console.
            sys.exit(subprocess.call(game)) if os.name == "nt" else os.execv(game[0], game)
    except KeyboardInterrupt:
        sys.exit(130)
