import http.server
import subprocess
import sys
import threading
import zipfile
from functools import partial

import pytest

import start
from scripts.platforms import requirements_for

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs a CPU build chosen")


@pytest.mark.parametrize(
    ("computer", "reason"),
    [
        (("linux-x86_64", (3, 10), "2.36"), "needs Python 3.11"),
        (("linux-x86_64", (3, 12), ""), "glibc"),
        (("linux-armv7l", (3, 12), "2.36"), "not made for linux-armv7l"),
        (("macos-x86_64", (3, 12), "14.2"), "Intel"),
        (("macos-arm64", (3, 14), "13.6.1"), "3.13"),
        (("win-arm64", (3, 12), ""), "x64"),
    ],
)
def test_a_computer_that_it_cannot_run_on_is_told_why(computer, reason):
    assert reason in start.why_not(*computer)


@pytest.mark.parametrize("system", ["linux", "win32", "darwin"])
@pytest.mark.parametrize("python", ["3.11", "3.14", "3.15"])
def test_the_markers_leave_no_computer_without_torch_or_opencv(system, python):
    assert {"torch", "opencv-python-headless"} <= requirements_for(system, python).keys()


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
