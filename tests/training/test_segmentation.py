import cv2
import numpy as np
import pytest

from vot_trackers import InputError
from vot_trackers.numerics.networks import open_network
from vot_trackers.training.segmentation.examples import Examples


@pytest.fixture
def data(tmp_path):
    """A sheet of four bright objects, and a still with one box."""
    (tmp_path / "objects").mkdir()
    (tmp_path / "stills").mkdir()
    masks = np.zeros((288, 288), np.uint8)
    for centre, axes in ((72, 72), (40, 30)), ((216, 72), (15, 50)), ((72, 216), (30, 30)), ((216, 216), (20, 55)):
        cv2.ellipse(masks, centre, axes, 0, 0, 360, 1, -1)
    still = np.random.default_rng(0).integers(40, 60, (200, 300), np.uint8)
    still[80:120, 50:70] = 220
    cv2.imwrite(str(tmp_path / "objects" / "0.webp"), 40 + 150 * masks)
    cv2.imwrite(str(tmp_path / "objects" / "0_masks.png"), masks)
    cv2.imwrite(str(tmp_path / "stills" / "a.webp"), still)
    (tmp_path / "stills" / "boxes.csv").write_text("file,x,y,w,h,class\na.webp,50,80,20,40,person\n")
    return tmp_path


def test_each_mask_fills_its_box_and_a_real_box_lies_on_its_object(data):
    examples, rng, checked = Examples(data), np.random.default_rng(0), set()
    for image, _, mask, box, outlined in (examples.draw(rng) for _ in range(300)):
        assert np.isfinite(image).all()
        if box.min() > 3 and box.max() < 61 and min(box[2:] - box[:2]) > 8:
            seen = mask > 0.5 if outlined else np.abs(image[0] - image[0, 0, 0]) > np.ptp(image) / 2
            x, y, w, h = cv2.boundingRect(seen.view(np.uint8))
            assert [x, y, x + w, y + h] == pytest.approx(box, abs=2.5)
            checked.add(bool(outlined))
    assert checked == {False, True}


def test_a_stopped_run_ends_with_the_same_network(data, monkeypatch):
    torch = pytest.importorskip("torch")
    from vot_trackers.training.segmentation.fit import fit, onnx_bytes

    whole = fit(data, data / "whole.pt", steps=3, seed=1)
    save = torch.save

    def save_once(state, path):
        if state["done"] > 1:
            raise KeyboardInterrupt
        save(state, path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(torch, "save", save_once)
        fit(data, data / "stopped.pt", steps=3, seed=1, save_every=1)
    with pytest.raises(InputError, match="--steps 3 --seed 1"):
        fit(data, data / "stopped.pt", steps=4, seed=1)
    model = onnx_bytes(fit(data, data / "stopped.pt", steps=3, seed=1))
    assert model == onnx_bytes(whole)

    (data / "model.onnx").write_bytes(model)
    image, prompt = torch.randn(2, 1, 64, 64), torch.rand(2, 2, 64, 64)
    found = open_network(data / "model.onnx").run(["mask"], {"image": image.numpy(), "prompt": prompt.numpy()})
    np.testing.assert_allclose(found[0], whole(image, prompt)[0].detach(), atol=1e-3)
