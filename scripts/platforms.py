"""Check with pip's resolver that each supported computer has wheels for all of requirements.txt.

pip reads markers as they are on the computer that it runs on, so they are evaluated here first.
torch is only looked up in the index, because resolving it would download it.
"""

import itertools
import subprocess
import sys
import tempfile
from collections.abc import Sequence

from packaging.requirements import Requirement

from start import PYTHONS, ROOT, why_not

MANYLINUX = "manylinux_2_28", "manylinux_2_27", "manylinux_2_26", "manylinux_2_24", "manylinux2014"
COMPUTERS = {
    ("linux-x86_64", "2.28"): ("linux", [f"{tag}_x86_64" for tag in MANYLINUX]),
    ("linux-aarch64", "2.28"): ("linux", [f"{tag}_aarch64" for tag in MANYLINUX]),
    ("win-amd64", ""): ("win32", ["win_amd64"]),
    ("macos-arm64", "14"): ("darwin", ["macosx_14_0_arm64"]),
}


def requirements_for(system: str, python: str) -> dict[str, Requirement]:
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    wanted = [Requirement(line) for line in lines if not line.startswith("#")]
    there = {"sys_platform": system, "python_version": python}
    return {each.name: each for each in wanted if not each.marker or each.marker.evaluate(there)}


def problem(system: str, tags: Sequence[str], python: str) -> str:
    wanted = requirements_for(system, python)
    there = ["--only-binary=:all:", f"--python-version={python}"]
    there += [f"--platform={tag}" for tag in tags]
    torch, listed = wanted.pop("torch"), _pip("index", "versions", "torch", *there).stdout
    if not any(torch.specifier.filter(listed.splitlines()[1].split(": ")[1].split(", "))):
        return f"no {torch.name}{torch.specifier}"
    names = [f"{each.name}{each.specifier}" for each in wanted.values()]
    with tempfile.TemporaryDirectory() as target:
        resolved = _pip("download", "--dest", target, *there, *names)
    return resolved.stderr.strip()[-300:] if resolved.returncode else ""


def _pip(*args: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, "-m", "pip", *args], capture_output=True, text=True)


if __name__ == "__main__":
    failed = False
    for computer, minor in itertools.product(COMPUTERS, range(PYTHONS[0][1], PYTHONS[1][1] + 1)):
        refusal = why_not(computer[0], (3, minor), computer[1])
        found = "" if refusal else problem(*COMPUTERS[computer], f"3.{minor}")
        print(*computer, f"Python 3.{minor}:", refusal or found or "resolves", flush=True)
        failed |= bool(found)
    sys.exit(failed)
