"""The libraries under vocal report nothing to their makers."""

import subprocess
import sys

from vocal import paths


def run_as_a_new_user(code, home):
    # None of the test run's variables: a library may keep quiet when it finds CI set.
    variables = {"HOME": str(home), "PYTHONPATH": str(paths.PACKAGE_DIR.parent)}
    done = subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_onnx_runtime_stores_no_device_id_and_no_events(tmp_path):
    run_as_a_new_user("from vocal.audio import vad; vad.load()", tmp_path)
    assert list(tmp_path.rglob("*onnxruntime*")) == []


def test_the_hub_client_has_its_telemetry_off(tmp_path):
    code = "import vocal; from huggingface_hub import constants; print(constants.HF_HUB_DISABLE_TELEMETRY)"
    assert run_as_a_new_user(code, tmp_path) == "True\n"
