import http.server
import shutil
import subprocess
import sys
import threading
import tomllib
import zipfile
from functools import partial
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import start
from scripts.platforms import requirements_for

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs a CPU build chosen")


@pytest.mark.parametrize(
    ("computer", "reason"),
    [
        (("linux-x86_64", (3, 13), "2.36"), "needs Python 3.14"),
        (("linux-x86_64", (3, 14), ""), "glibc"),
        (("linux-armv7l", (3, 14), "2.36"), "not made for linux-armv7l"),
        (("macos-x86_64", (3, 14), "14.2"), "Intel"),
        (("macos-arm64", (3, 14), "13.6.1"), "macOS 14"),
        (("win-arm64", (3, 15), ""), "x64"),
    ],
)
def test_a_computer_that_it_cannot_run_on_is_told_why(computer, reason):
    assert reason in start.why_not(*computer)


@pytest.mark.parametrize("system", ["linux", "win32", "darwin"])
@pytest.mark.parametrize("python", ["3.14", "3.15"])
def test_the_markers_leave_no_computer_without_torch_or_opencv(system, python):
    assert {"torch", "opencv-python-headless"} <= requirements_for(system, python).keys()


def test_the_package_allows_each_tested_version_and_any_torch_that_can_export():
    project = tomllib.loads((start.ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    allowed = {each.name.lower(): each for each in map(Requirement, project["dependencies"])}
    torches = ["2.6.0", "2.8.0", "2.9.0", "2.14.1", "3.0.0"]
    assert [*allowed["torch"].specifier.filter(torches)] == torches[2:]
    # torch 2.11 and newer import a module that onnxscript has had since 0.6.
    assert "0.5.7" not in allowed["onnxscript"].specifier
    for system in ("linux", "win32", "darwin"):
        for name, tested in requirements_for(system, "3.14").items():
            pins = [each.version for each in tested.specifier if each.operator == "=="]
            assert all(pin in allowed[name.lower()].specifier for pin in pins), name


def site_of(venv):
    return next(venv.glob("**/site-packages"))


@pytest.fixture
def pip_calls(monkeypatch):
    """Venvs are real, but they get no pip, and each install only adds an empty gymnasium."""
    succeeds, calls = start._succeeds, []

    def without_pip(*command, quiet=False):
        if command[2] == "venv":
            subprocess.check_call([*command[:-1], "--without-pip", command[-1]])
            (site_of(Path(command[-1])) / "pip-1.dist-info").mkdir()
        elif "pip" in command:
            calls.append(command)
            site = site_of(Path(command[0]).parent.parent)
            (site / "gymnasium-1.dist-info").mkdir(exist_ok=True)
            (site / "torch.py").touch()
        else:
            return succeeds(*command, quiet=quiet)
        return True

    monkeypatch.setattr(start, "_succeeds", without_pip)
    return calls


@pytest.fixture
def venv(tmp_path, pip_calls):
    """It is set up, and then its owner has installed a package of their own."""
    start.set_up(venv := tmp_path / "é" / ".venv")
    (site_of(venv) / "mine-1.dist-info").mkdir()
    return venv


def upgrade_python(venv):
    """This leaves what an older Python would have made, behind a link to today's Python."""
    config, now = venv / "pyvenv.cfg", "version = {}.{}.".format(*sys.version_info)
    config.write_text(config.read_text("utf-8").replace(now, "version = 3.10."), "utf-8")
    return venv


def remove_python(venv):
    Path(start.python_in(venv)).unlink()
    return venv


def move(venv):
    return venv.parent.rename(venv.parent.with_name("elsewhere")) / venv.name


def empty(venv):
    shutil.rmtree(site_of(venv))
    return venv


@pytest.mark.parametrize("mishap", [upgrade_python, remove_python, move, empty])
def test_a_set_up_that_no_longer_works_is_made_anew(venv, mishap):
    start.set_up(venv := mishap(venv))
    found = {path.name for path in site_of(venv).glob("*.dist-info")}
    assert found == {"pip-1.dist-info", "gymnasium-1.dist-info"}


def test_a_working_set_up_is_left_alone_and_a_removed_package_comes_back(venv, pip_calls):
    assert all("--disable-pip-version-check" in call for call in pip_calls)
    pip_calls.clear()
    start.set_up(venv)
    assert not pip_calls
    (site_of(venv) / "gymnasium-1.dist-info").rmdir()
    start.set_up(venv)
    assert (site_of(venv) / "gymnasium-1.dist-info").exists()
    assert (site_of(venv) / "mine-1.dist-info").exists()


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_has_the_set_up_checked_even_when_its_stamp_is_new(tmp_path):
    (tmp_path / ".venv").mkdir()
    for name in ("requirements.txt", "requirements-dev.txt", ".venv/.set-up", ".venv/.dev"):
        (tmp_path / name).touch()
    make = ["make", "-s", "-f", start.ROOT / "Makefile", ".venv/.dev", "PYTHON=echo"]
    assert subprocess.check_output(make, cwd=tmp_path, text=True) == "start.py --set-up\n"


def test_on_windows_a_torch_that_cannot_load_stops_the_set_up_until_it_can(venv, monkeypatch):
    monkeypatch.setattr(start.platform, "system", lambda: "Windows")
    (venv / ".set-up").unlink()
    (site_of(venv) / "torch.py").write_text("raise OSError('[WinError 126] c10.dll')")
    for _ in range(2):
        with pytest.raises(SystemExit, match=r"Visual C\+\+(?s:.*)vc_redist\.x64\.exe"):
            start.set_up(venv)
    (site_of(venv) / "torch.py").write_text("")
    start.set_up(venv)
    assert (venv / ".set-up").exists()


@pytest.fixture
def torch_index(tmp_path):
    """A stand-in for PyTorch's CPU index, with a torch that is empty."""
    (folder := tmp_path / "index" / "torch").mkdir(parents=True)
    version = f"{requirements_for('linux', '{}.{}'.format(*sys.version_info))['torch'].specifier}"
    version = version.removeprefix("==") + "+cpu"
    with zipfile.ZipFile(folder / f"torch-{version}-py3-none-any.whl", "w") as wheel:
        info = f"torch-{version}.dist-info"
        wheel.writestr("torch/__init__.py", "BUILD = 'the stand-in'")
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{info}/RECORD", "")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=folder.parent)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@ON_LINUX
def test_torch_comes_from_the_cpu_index_and_a_failed_set_up_can_be_run_again(
    tmp_path, monkeypatch, torch_index
):
    (requirements := tmp_path / "requirements.txt").write_text("torch")
    for name in ("PIP_FIND_LINKS", "PIP_EXTRA_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", "/dev/null")
    monkeypatch.setenv("PIP_INDEX_URL", f"{torch_index}/empty")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(start, "TORCH_INDEX", f"{torch_index}/down")
    with pytest.raises(SystemExit, match="run this again"):
        start.set_up(venv := tmp_path / "venv", requirements)
    monkeypatch.setattr(start, "TORCH_INDEX", torch_index)
    start.set_up(venv, requirements)
    code = "import torch; print(torch.BUILD)"
    assert subprocess.check_output([start.python_in(venv), "-c", code]) == b"the stand-in\n"
