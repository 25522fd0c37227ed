"""Set Corrigo up in `.venv`, if that is not done yet, and start it.

Arguments go to the game, as in `python start.py list`. With `--set-up` it is not started.
This file needs no package, and even an old Python can run it far enough to be told so.
"""

import hashlib
import os
import platform
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHONS = ((3, 14), (3, 15))
TORCH = "2.16.0"
TORCH_INDEX = os.environ.get("CORRIGO_TORCH_INDEX", "https://download.pytorch.org/whl/cpu")
PIP_OPTIONS = "--only-binary=:all:", "--disable-pip-version-check"
LIST_CONTENTS = """
import os, sysconfig
print(sysconfig.get_python_version())
for name in os.listdir(sysconfig.get_path("purelib")):
    if name.endswith(".dist-info"):
        print(name.partition("-")[0])
"""
COMPILE = "from corrigo.world import compiler; compiler.compile_if_needed()"
NO_CPU_BUILD = """\
     Its CPU build cannot be reached, so the usual build is taken, which is about 3 GB.
     To avoid that, press Ctrl-C, and name a mirror in CORRIGO_TORCH_INDEX."""
NO_RUNTIME = """
PyTorch is installed, but it cannot be loaded. The usual cause is that Microsoft's Visual C++
runtime is missing or too old. Install it from https://aka.ms/vs/17/release/vc_redist.x64.exe,
and run this again."""


def why_not(target: str, python: "tuple[int, ...]", system_version: str) -> str:
    """One sentence on why Corrigo cannot run on such a computer, or nothing if it can.

    `target` is the system and processor that Python was built for, such as `win-amd64`.
    `system_version` is that of macOS, or on Linux that of glibc.
    """
    version = tuple(int(part) for part in system_version.split(".")[:2] if part)
    if not PYTHONS[0] <= python <= PYTHONS[1]:
        return "Corrigo needs Python 3.14 or 3.15, and this is {}.{}.".format(*python)
    if target == "macos-x86_64":
        return "Corrigo needs PyTorch, which is no longer made for Intel Macs or an Intel Python."
    if target == "win-arm64":
        return "PyTorch has no build for this ARM Python, so install the x64 Python and use that."
    if target not in ("linux-x86_64", "linux-aarch64", "win-amd64", "macos-arm64"):
        return f"Corrigo needs PyTorch, which is not made for {target}."
    if target.startswith("linux") and version < (2, 28):
        return "Corrigo needs PyTorch, which needs a Linux with glibc 2.28 or newer."
    if target.startswith("macos") and version < (14,):
        return "Corrigo needs macOS 14 or newer."
    return ""


def this_computer() -> "tuple[str, tuple[int, ...], str]":
    if platform.system() == "Darwin":
        return f"macos-{platform.machine()}", sys.version_info[:2], platform.mac_ver()[0]
    target = sysconfig.get_platform()
    if sysconfig.get_config_var("Py_GIL_DISABLED") or platform.python_implementation() != "CPython":
        target = "this kind of Python"
    return target, sys.version_info[:2], platform.libc_ver()[1]


def preferred_python() -> "list[str]":
    """The command of the Python in `.python-version`, if that is installed and is not this one.

    onnxruntime has no build for a newer one, where policies therefore run ten times as slowly.
    """
    wanted = (ROOT / ".python-version").read_text().strip()
    if wanted == "{}.{}".format(*sys.version_info):
        return []
    command = ["py", f"-{wanted}"] if os.name == "nt" else [f"python{wanted}"]
    is_usable = shutil.which(command[0]) and _succeeds(
        *command, "-c", "import ensurepip", quiet=True
    )
    return command if is_usable else []


def python_in(venv: Path) -> str:
    return str(venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def set_up(venv: Path = VENV, requirements: Path = ROOT / "requirements.txt") -> bool:
    """Install the packages, and give whether there was anything to do.

    Each step can be repeated, and the stamp is written last, so a failure leaves no trap.
    The stamp lists the hash of the requirements and the packages that were installed for them.
    """
    stamp, digest = venv / ".set-up", hashlib.sha256(requirements.read_bytes()).hexdigest()
    version, packages = _contents(venv)
    if "pip" in packages and stamp.exists():
        stamped = set(stamp.read_text().split())
        if stamped - packages == {digest}:
            return False
    preferred = preferred_python()
    if preferred:
        again = "import start, sys; start.set_up(*map(start.Path, sys.argv[1:]))"
        if subprocess.call([*preferred, "-c", again, venv.resolve(), requirements], cwd=ROOT):
            sys.exit(1)
        return True
    reason = why_not(*this_computer())
    if reason:
        sys.exit(reason)
    print("1/3  Making a folder for Corrigo's packages.", file=sys.stderr)
    if "pip" not in packages or version != "{}.{}".format(*sys.version_info):
        _must(sys.executable, "-m", "venv", "--clear", str(venv.resolve()))
    # Without UTF-8, pip on Windows cannot print every folder's name into a file or a pipe.
    pip = python_in(venv), "-Xutf8", "-m", "pip", "install", *PIP_OPTIONS
    print("2/3  Installing PyTorch, which is a few hundred megabytes.", file=sys.stderr)
    if platform.system() == "Linux":
        # PyPI's torch for Linux brings gigabytes of CUDA, which the game does not use.
        torch = "--no-deps", f"torch=={TORCH}+cpu", "--retries=1"
        sources = (), ("--index-url", TORCH_INDEX)
        if not any(_succeeds(*pip, *torch, *source, quiet=True) for source in sources):
            print(NO_CPU_BUILD, file=sys.stderr)
    print("3/3  Installing the other packages.", file=sys.stderr)
    _must(*pip, "-r", str(requirements))
    # Loading torch shows a runtime that is too old as well as one that is missing.
    if platform.system() == "Windows" and not _succeeds(python_in(venv), "-c", "import torch"):
        sys.exit(NO_RUNTIME)
    stamp.write_text("\n".join([digest, *sorted(_contents(venv)[1])]))
    return True


def _contents(venv: Path) -> "tuple[str, set[str]]":
    """The version of a venv's Python, such as 3.14, and the names of its packages.

    A venv has neither if it was moved, or if the Python that made it was removed or upgraded.
    """
    try:
        made = (venv / "pyvenv.cfg").read_text(encoding="utf-8")
        version, *packages = subprocess.check_output(
            [python_in(venv), "-c", LIST_CONTENTS], stderr=subprocess.DEVNULL, encoding="utf-8"
        ).split()
    except (OSError, subprocess.CalledProcessError):
        return "", set()
    # The file names the Python that made the venv, and the command with the venv's first folder.
    if f"version = {version}." in made and f" {venv.resolve()}\n" in made:
        return version, set(packages)
    return "", set()


def _succeeds(*command: str, quiet: bool = False) -> bool:
    """Progress goes to stderr, which leaves stdout to the game's own command."""
    errors = subprocess.DEVNULL if quiet else None
    return subprocess.call(command, stdout=sys.__stderr__, stderr=errors) == 0


def _must(*command: str) -> None:
    if not _succeeds(*command):
        sys.exit("The set-up failed for the reason above. Mend that, and run this again.")


if __name__ == "__main__":
    try:
        if set_up() or sys.argv[1:] == ["--set-up"]:
            # If this fails, so will the game, which then says why.
            subprocess.call([python_in(VENV), "-c", COMPILE], cwd=ROOT / "game")
        if sys.argv[1:] != ["--set-up"]:
            game = [python_in(VENV), str(ROOT / "main.py"), *sys.argv[1:]]
            if os.name != "nt":
                os.execv(game[0], game)
            # Windows has no exec that keeps the console. The game gets each Ctrl-C too, and
            # `call` would kill it before it had tidied up.
            signal.signal(signal.SIGINT, lambda *_: None)
            sys.exit(subprocess.call(game))
    except KeyboardInterrupt:
        sys.exit(130)
