"""A stand-in for a Windows PC: Wine, the Windows build of Python, and a screen of its own."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from PIL import Image

SCREEN, DPI = (1920, 1080), 144
PROGRAMS = {
    "wine": "wine and wine64",
    "x86_64-w64-mingw32-gcc": "gcc-mingw-w64-x86-64-win32",
    "Xvfb": "xvfb",
    "xdotool": "xdotool",
    "micromamba": "micromamba",
}
REGISTRY = (
    (r"HKCU\Control Panel\Desktop", "LogPixels", "REG_DWORD", str(DPI)),
    # Wine's desktop of this name draws title bars and a taskbar.
    (r"HKCU\Software\Wine\Explorer", "Desktop", "REG_SZ", "shell"),
    (r"HKCU\Software\Wine\Explorer\Desktops", "shell", "REG_SZ", "{}x{}".format(*SCREEN)),
)
# Microsoft's own runtime comes with Python. Wine's .NET, browser and menu entries are left out.
LIBRARIES = "ucrtbase,vcruntime140,msvcp140=n,b;mscoree,mshtml,winemenubuilder.exe="
# Wheels that are written in Rust ask this library for random bytes, and Wine 8 lacks it.
BCRYPTPRIMITIVES = """
unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *to, unsigned long long count) {
    return SystemFunction036(to, count);
}
"""
PATIENCE_S = 1200


class Wine:
    """Everything is kept in `folder`, so only the first use has to download and install."""

    def __init__(self, folder: Path, display: str) -> None:
        self.folder, self.prefix = folder, folder / "prefix"
        self.python = folder / "python" / "python.exe"
        paths = self.python.parent, self.python.parent / "Library" / "bin"
        # pip's settings and the proxy's are passed on. Others, such as CI, could change the result.
        self.env = {
            name: value
            for name, value in os.environ.items()
            if name == "PATH" or name.startswith("PIP_") or name.upper().endswith("_PROXY")
        } | {
            "HOME": str(folder),
            "LC_ALL": "C.UTF-8",
            "DISPLAY": display,
            "WINEPREFIX": str(self.prefix),
            "WINEPATH": ";".join(map(windows_path, paths)),
            "WINEDLLOVERRIDES": LIBRARIES,
            "WINEDEBUG": "-all",
            "PIP_CACHE_DIR": windows_path(folder / "pip-cache"),
            # Under Wine, compiling all of torch beforehand takes minutes.
            "PIP_COMPILE": "0",
            # torch's OpenMP asks about the cores in a way that Wine cannot answer.
            "KMP_AFFINITY": "disabled",
        }

    def install(self) -> None:
        if (stamp := self.folder / "installed").exists():
            return
        shutil.rmtree(self.python.parent, ignore_errors=True)
        create = "micromamba create --yes --quiet --platform win-64 --channel conda-forge --prefix"
        subprocess.check_call([*create.split(), self.python.parent, "python=3.14"])
        # `platform` would ask this module about the system, and Wine cannot answer it.
        (self.python.parent / "DLLs" / "_wmi.pyd").unlink()
        self.tool("winecfg", "-v", "win10")
        for key, name, kind, value in REGISTRY:
            self.tool("wine", "reg", "add", key, "/f", "/v", name, "/t", kind, "/d", value)
        library = self.prefix / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll"
        compiler = ["x86_64-w64-mingw32-gcc", "-shared", "-o", str(library), "-xc", "-"]
        subprocess.run([*compiler, "-ladvapi32"], input=BCRYPTPRIMITIVES, text=True, check=True)
        self.tool("wineserver", "--wait")
        stamp.touch()

    def tool(self, *command: str) -> None:
        """Run one of Wine's own programs, or xdotool."""
        quiet = subprocess.DEVNULL
        subprocess.check_call(command, env=self.env, stdout=quiet, stderr=quiet, timeout=PATIENCE_S)

    def start(self, *command: str, cwd: Path, without: str = "") -> subprocess.Popen[str]:
        """Start a Windows program. `without` names a DLL that this PC then seems to lack."""
        return subprocess.Popen(
            ["wine", *command],
            cwd=cwd,
            env=self.env | {"WINEDLLOVERRIDES": f"{LIBRARIES};{without}="},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="cp1252",
            errors="replace",
        )

    def screenshot(self) -> Image.Image:
        """The pixels are the end of Xvfb's frame buffer file."""
        pixels = (self.folder / "Xvfb_screen0").read_bytes()[-SCREEN[0] * SCREEN[1] * 4 :]
        return Image.frombytes("RGB", SCREEN, pixels, "raw", "BGRX")


def windows_path(path: Path) -> str:
    return str(PureWindowsPath("Z:", path))


@contextmanager
def running(folder: Path) -> Iterator[Wine]:
    if missing := [package for name, package in PROGRAMS.items() if not shutil.which(name)]:
        sys.exit(f"Install these first: {', '.join(missing)}.")
    folder.mkdir(parents=True, exist_ok=True)
    screen = ["-screen", "0", "{}x{}x24".format(*SCREEN), "-fbdir", str(folder), "-noreset"]
    with subprocess.Popen(["Xvfb", "-displayfd", "1", *screen], stdout=subprocess.PIPE) as server:
        assert server.stdout
        wine = Wine(folder, f":{int(server.stdout.readline())}")
        try:
            wine.install()
            # Wine's services would otherwise start with the first program, and hold its pipes open.
            wine.tool("wineserver", "--persistent")
            wine.tool("wineboot")
            yield wine
        finally:
            subprocess.call(["wineserver", "--kill"], env=wine.env)
            server.terminate()
