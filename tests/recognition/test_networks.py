"""A gallery with another network. The hub is a server that the test starts on this machine."""

import hashlib
import os
import subprocess
import sys
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import workbench as wb
from tests.recognition.galleries import column
from workbench import datasets
from workbench.gallery import find_faces
from workbench.recognition import networks
from workbench.recognition.descriptor import default_recogniser, recogniser_of

pytestmark = pytest.mark.filterwarnings("ignore:.*has no view near")


@cache
def faces(name):
    return find_faces(datasets.load(name).source)[::2]


def exported(path, centred=False):
    """The built-in network with its own input name, and a part that all its vectors share.

    Its strangers therefore score far more than the built-in network's would be let in for.
    """
    model = onnx.load(networks.file_of(networks.BUILT_IN))
    graph, (picture,), (vector,) = model.graph, model.graph.input, model.graph.output
    constants = {"gain": 127.5 if centred else 1, "shift": 127.5 * centred, "shared": 0.1}
    constants |= {"black": 0, "white": 255}
    graph.initializer.extend(
        numpy_helper.from_array(np.float32(v), k) for k, v in constants.items()
    )
    nodes = [
        helper.make_node("Mul", ["data", "gain"], ["scaled"]),
        helper.make_node("Add", ["scaled", "shift"], ["shifted"]),
        helper.make_node("Clip", ["shifted", "black", "white"], [picture.name]),
        *graph.node,
        helper.make_node("LpNormalization", [vector.name], ["unit"]),
        helper.make_node("Add", ["unit", "shared"], ["fc1"]),
    ]
    picture.name, vector.name = "data", "fc1"
    model.graph.CopyFrom(helper.make_graph(nodes, "other", [picture], [vector], graph.initializer))
    onnx.save(model, path)
    return path


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("network") / "other.onnx")


def names(gallery, *clips):
    return [gallery.identify(faces(clip)).name for clip in clips]


def test_the_door_calibrates_itself_and_the_gallery_remembers(other, tmp_path):
    wb.Gallery(tmp_path / "people.db", network=other).enroll("b01", faces("b01-1"))
    gallery = wb.Gallery(tmp_path / "people.db")
    assert gallery.network == str(other)
    usual = default_recogniser().strangers
    assert gallery.recogniser.strangers.mean > usual.mean + 3 * usual.deviation
    assert names(gallery, "b01-2", "b13-1", "b15-1") == ["b01", None, None]


def test_a_gallery_changes_its_network_and_back_with_no_new_enrollment(other, tmp_path):
    early = wb.Gallery(tmp_path / "people.db")
    for who in "b01", "b02":
        early.enroll(who, faces(f"{who}-1"))
    stored = column(early.path, "descriptor")
    wb.Gallery(early.path, network=other)
    assert set(column(early.path, "recogniser")) == {recogniser_of(str(other)).name}
    assert early.network == str(other)
    assert names(early, "b01-2", "b02-2", "b13-1") == ["b01", "b02", None]
    wb.Gallery(early.path, network="built-in")
    assert column(early.path, "descriptor") == stored


def test_a_network_that_wants_minus_one_to_one_gives_the_same_vectors(other, tmp_path):
    centred = recogniser_of(str(exported(tmp_path / "centred.onnx", centred=True)))
    vectors = [r.describe(faces("b01-1")).descriptors for r in (centred, recogniser_of(str(other)))]
    assert vectors[0] == pytest.approx(vectors[1], abs=1e-4)


def test_people_can_be_listed_and_forgotten_when_the_network_has_gone(other, tmp_path):
    (tmp_path / "copy.onnx").write_bytes(other.read_bytes())
    for who in "b01", "b02":
        wb.Gallery(tmp_path / "a.db", tmp_path / "copy.onnx").enroll(who, faces(f"{who}-1"))
    (tmp_path / "copy.onnx").unlink()
    gallery = wb.Gallery(tmp_path / "a.db")
    gallery.forget("b02")
    assert gallery.names == ["b01"]
    with pytest.raises(wb.InputError, match="copy.onnx: no such network"):
        gallery.identify(faces("b01-2"))
    assert names(wb.Gallery(gallery.path, other), "b01-2") == ["b01"]


@pytest.mark.parametrize("wrong", ["inspector.onnx", "templates.npz", "missing.onnx"])
def test_a_wrong_network_is_one_line_and_changes_nothing(wrong, tmp_path, capfd):
    network = networks.file_of(networks.BUILT_IN).with_name(wrong)
    with pytest.raises(wb.InputError, match="network"):
        wb.Gallery(tmp_path / "a.db", network).enroll("b01", faces("b01-1"))
    assert not list(tmp_path.iterdir())
    wb.Gallery(tmp_path / "a.db").enroll("b01", faces("b01-1"))
    before = (tmp_path / "a.db").read_bytes()
    with pytest.raises(wb.InputError, match="network"):
        wb.Gallery(tmp_path / "a.db", network)
    assert (tmp_path / "a.db").read_bytes() == before and not capfd.readouterr().err


@pytest.fixture
def hub(other):
    """It has `other` under SFace's name, at the pinned revision alone, while it is `open`."""
    body = other.read_bytes()
    wanted = f"/{networks.SFACE_REPOSITORY}/resolve/{networks.SFACE_REVISION}/{networks.SFACE_FILE}"

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.asked.append(self.path)
            found = server.open and self.path == wanted
            self.send_response(200 if found else 403)
            self.send_header("X-Repo-Commit", networks.SFACE_REVISION)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body) * found))
            self.end_headers()
            return found

        def do_GET(self):
            self.wfile.write(body * self.do_HEAD())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.open = [], False
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_sface_is_fetched_once_and_a_failure_says_what_to_fetch(hub, other, tmp_path):
    trusting = (
        "import sys, workbench.cli, workbench.recognition.networks as networks\n"
        f"networks.SFACE_SHA256 = {hashlib.sha256(other.read_bytes()).hexdigest()!r}\n"
        "sys.exit(workbench.cli.main())"
    )

    def run(*arguments):
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path)}
        rest = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        command = [sys.executable, "-c", trusting, *map(str, arguments)]
        environment = rest | own | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    gallery = tmp_path / "people.db"
    enroll = "enroll", gallery, "b01", datasets.load("b01-1").source, "--network", "sface"
    failed = run(*enroll)
    assert failed.returncode == 1 and not gallery.exists()
    assert failed.stderr.count("\n") == 1 and f"--network {networks.SFACE_FILE}" in failed.stderr
    hub.open = True
    assert run(*enroll).returncode == 0
    hub.asked.clear()
    assert run("identify", gallery, datasets.load("b01-2").source).stdout.startswith("b01\n")
    assert not hub.asked and wb.Gallery(gallery).network == "sface"

    (cached,) = tmp_path.glob("hub/*/snapshots/*/*.onnx")
    cached.write_bytes(cached.read_bytes()[:-9] + bytes(9))
    assert run("identify", gallery, datasets.load("b01-2").source).stdout.startswith("b01\n")
    assert cached.read_bytes() == other.read_bytes()


def test_a_side_file_of_weights_is_part_of_a_networks_name(other, tmp_path):
    file = tmp_path / "split.onnx"
    onnx.save(onnx.load(other), file, save_as_external_data=True, location="weights.bin")
    before = networks.fingerprint(file)
    (tmp_path / "weights.bin").write_bytes((tmp_path / "weights.bin").read_bytes()[::-1])
    assert networks.fingerprint(file) != before
