"""Nothing leaves the user's computer, and nothing is kept for sending later."""

import subprocess
import sys

import pytest

import corrigo
from tests.helpers import FIXTURES, MAIN, ROOT, bare_environment

USES = {
    "a command and its children": [
        *(MAIN, "mark", FIXTURES / "format-3" / "exported.onnx"),
        *("--track", "oval", "--laps", "1", "--out", "marks"),
    ],
    "the API": ["-c", "import corrigo; corrigo.examine('sample-cloned', 'oval', laps=1)"],
}


@pytest.mark.parametrize("use", USES)
def test_no_device_id_and_no_upload_queue_is_written(tmp_path, use):
    (user := tmp_path / "user").mkdir()
    # onnxruntime keeps quiet by itself where variables such as CI are set.
    kept = ("PATH", "SYSTEMROOT", "TEMP", "TMP")
    env = {name: value for name, value in bare_environment().items() if name in kept}
    env |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA"), str(user))
    env |= {"PYTHONPATH": str(ROOT / "game"), "CORRIGO_HOME": str(tmp_path / "home")}
    env |= {"MPLCONFIGDIR": str(tmp_path / "matplotlib")}
    subprocess.run([sys.executable, *USES[use]], env=env, cwd=tmp_path, check=True)
    assert [path for path in user.rglob("*") if path.is_file()] == []


def test_windows_builds_are_told_too_before_a_model_is_loaded(monkeypatch):
    onnxruntime, calls = pytest.importorskip("onnxruntime"), []
    load = onnxruntime.InferenceSession
    monkeypatch.setattr(onnxruntime, "disable_telemetry_events", lambda: calls.append("off"))
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *a: calls.append("on") or load(*a))
    corrigo.load_policy("sample-cloned")
    assert calls[:2] == ["off", "on"]
