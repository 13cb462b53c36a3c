import json

import cv2
import pytest

from encoding import encode
from motionbook.datasets.registry import load_dataset

GAIT = ["gei-tilt", "gei-raw", "gait-stripes", "body-gei", "gei-deskew", "gei-homography", "walker"]


@pytest.fixture(scope="module")
def walks(tmp_path_factory):
    """Two walks of three people in class folders, and a third of one at twice the size and rate."""
    folder = tmp_path_factory.mktemp("walks")
    recordings = load_dataset("shadow-walks", "smoke", 100, sun_spread=0).recordings
    first_session = [recording for recording in recordings if recording.session == "1"]
    for recording in first_session:
        if not recording.name.endswith("walk3"):
            encode(folder / "people" / f"{recording.name}.mp4", list(recording.video))
    frames = list(first_session[-1].video)
    larger = [cv2.resize(frame, None, fx=2, fy=2) for frame in frames for _ in range(2)]
    encode(folder / "new.mov", larger, fps=50)
    encode(folder / "nobody.mp4", frames[:1] * 60)
    return folder


@pytest.mark.parametrize("method", GAIT)
def test_a_model_names_a_new_walk_and_refuses_an_empty_scene(method, walks, tmp_path, motionbook):
    model, clips = tmp_path / "walks.model", [walks / "new.mov", walks / "nobody.mp4"]
    assert motionbook("train", walks / "people", "--method", method, "-o", model)[0] == 0
    status, out, err = motionbook("predict", model, *clips, "--json", "--show", tmp_path / "seen")
    new, nobody = json.loads(out)
    assert (status, new["label"], nobody["label"]) == (1, "person03", None)
    assert "nobody.mp4" in err
    assert cv2.imread(new["shown"]).std() > 10
