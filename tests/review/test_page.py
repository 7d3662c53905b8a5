"""The page, worked with the mouse and the keys in Chromium."""

import csv
import queue
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM, Driver, chromium, review
from tests.support.scenes import render
from vot_trackers import Box, InputError
from vot_trackers.cli import main
from vot_trackers.review import choose_boxes
from vot_trackers.tracking.prompts import prompts_beside, read_prompts


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """No test may cause a script error, or a request to another server."""
    with browser.new_context(viewport={"width": 1100, "height": 720}) as context:
        page, errors, addresses = context.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: addresses.append(request.url))
        yield page
        assert not errors and all(address.startswith("http://127.0.0.1:") for address in addresses)


def saved(clip):
    return read_prompts(prompts_beside(clip))


def test_a_click_becomes_the_track_that_the_command_gives(page, serve, clip, truth, tmp_path):
    driver = Driver(page, serve(clip))
    expect(page.locator("#empty")).to_contain_text("No targets yet")
    while driver.module("model", "m.refresh().then(() => m.model.state.scanned)") < 1:
        pass
    driver.press("m")
    assert truth[int(page.input_value("#frame"))]
    driver.go(20)
    driver.point(*truth[20].centre)
    for _ in range(2):  # A double click adds one target.
        page.mouse.down()
        page.mouse.up()
    driver.settle()
    (prompt,) = saved(clip)
    assert prompt.box.overlap(truth[20]) > 0.8
    driver.go(35)
    driver.tracked()
    driver.press("k", "e")
    driver.tracked()

    shown = dict(driver.module("model", "[...m.selection().boxes]"))
    assert max(shown) == 35 and all(Box(*map(shown[n].get, "xywh")).overlap(truth[n]) > 0.7 for n in range(10, 36))
    out = tmp_path / "boxes.csv"
    words = ["--prompts", str(prompts_beside(clip)), "--both-ways", "--tracker", "DSST_HOG"]
    assert main(["track", str(clip), *words, "--out", str(out)]) == 0
    rows = {int(row["frame"]): row for row in csv.DictReader(out.read_text().splitlines())}
    assert rows.keys() == shown.keys()
    for number, row in rows.items():
        assert [float(row[key]) for key in "xywh"] == pytest.approx([shown[number][key] for key in "xywh"], abs=2e-3)

    driver.press("x")
    with page.expect_download() as download:
        page.click("[data-kind=csv]")
    assert download.value.path().read_bytes() == out.read_bytes()


def test_boxes_are_drawn_moved_resized_and_undone(page, serve, clip, truth):
    driver = Driver(page, serve(clip))
    driver.go(20)
    driver.drag(34, 32, 70, 78)
    steps = [(34, 32, 36, 46), (36, 33, 36, 46), (36, 33, 34, 44)]
    driver.drag(50, 50, 52, 51)
    driver.drag(72, 79, 70, 77)
    driver.press("t")
    assert saved(clip)[0].box.overlap(truth[20]) > 0.8
    for box in reversed(steps):
        driver.press("Control+z")
        assert saved(clip)[0].box == pytest.approx(box, abs=0.4)
    driver.press("Control+Shift+z")
    assert saved(clip)[0].box == pytest.approx(steps[1], abs=0.4)

    driver.press("Shift+ArrowRight", "+")
    page.keyboard.down("Shift")
    driver.drag(*truth[30].centre)
    page.keyboard.up("Shift")
    assert [(prompt.frame, prompt.target) for prompt in saved(clip)] == [(20, 0), (30, 0)]
    assert saved(clip)[1].box.overlap(truth[30]) > 0.8
    driver.press("[", "Delete")
    assert [prompt.frame for prompt in saved(clip)] == [30]
    driver.press("Shift+Delete")
    assert saved(clip) == []
    expect(page.locator("#empty")).to_be_visible()


def test_names_stay_text_and_errors_are_in_words(page, serve, clip):
    prompts_beside(clip).write_text("frame,x,y,w,h,target\n20,40,40,24,30,0\n20,100,80,20,20,1\n")
    driver, name = Driver(page, serve(clip)), "<img src=x> & <b>doe</b>"
    for keys, text in (["ArrowDown", "n"], name), (["c"], '"deer"'), (["ArrowDown", "n"], name):
        driver.press(*keys)
        page.keyboard.insert_text(text)
        driver.press("Enter")
    expect(page.locator("#toast")).to_have_text(f"There is a target {name} already.")
    expect(page.locator("#targets b")).to_have_text([name, "1"])
    assert len(set(driver.module("model", "m.model.state.targets.map((target) => target.colour)"))) == 2
    assert page.locator("#targets img").count() == 0
    assert {(prompt.target, prompt.category) for prompt in saved(clip)} == {(name, '"deer"'), (1, "")}
    driver.press("?")
    expect(page.locator("#help")).to_contain_text("Next doubtful stretch")


def test_the_key_jumps_to_where_the_two_directions_disagree(page, serve, tmp_path):
    left, right = Box(20, 40, 24, 30), Box(110, 40, 24, 30)
    np.save(clip := tmp_path / "two.npy", render([[left, right]] * 40))
    rows = "".join(f"{frame},{box.x},40,24,30\n" for frame, box in ((0, left), (20, left), (39, right)))
    prompts_beside(clip).write_text("frame,x,y,w,h\n" + rows)
    driver = Driver(page, serve(clip))
    driver.tracked()
    driver.press("d")
    assert 20 < int(page.input_value("#frame")) < 39
    expect(page.locator("#targets")).to_contain_text("doubtful")


def test_playing_scrubbing_levels_and_values(page, serve, clip):
    driver, frames = Driver(page, serve(clip)), np.load(clip)
    page.select_option("#speed", "8")
    driver.press("Space")
    driver.shows(39)
    driver.press("ArrowLeft")
    driver.shows(38)
    page.click("#ruler", position={"x": 111, "y": 30})
    driver.shows(0)
    driver.go(20)
    driver.point(50.5, 55.5)
    expect(page.locator("#readout")).to_have_text(f"x 50 y 55 value {frames[20, 55, 50]}")

    def colour():
        return driver.module("picture", "[...m.picture.getContext('2d').getImageData(50, 55, 1, 1).data]")[:3]

    page.fill("#low", "7000")
    page.fill("#high", "7255")
    assert colour() == [frames[20, 55, 50] - 7000] * 3
    page.select_option("#palette", "Black hot")
    assert colour() == [7255 - frames[20, 55, 50]] * 3


def test_a_killed_server_loses_nothing(page, serve, clip):
    with review(clip, "--tracker", "MOSSE") as (server, address):
        driver = Driver(page, address)
        driver.drag(40, 40, 64, 70)
        server.kill()
        expect(page.locator("#banner")).to_contain_text("no longer answers")
    Driver(page, serve(clip))
    expect(page.locator("#targets b")).to_have_text(["0"])


class Terminal:
    def __init__(self):
        self.lines = queue.Queue()
        self.write, self.flush, self.isatty = self.lines.put, lambda: None, lambda: True


@pytest.fixture
def without_browser(monkeypatch):
    if sys.platform != "linux":
        pytest.skip("would open the user's browser")
    for name in "DISPLAY", "WAYLAND_DISPLAY", "BROWSER":
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize("accept", [True, False])
def test_start_boxes_are_chosen_on_a_camera(page, clip, truth, without_browser, monkeypatch, accept):
    frames = np.load(clip)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with ThreadPoolExecutor() as pool:
        chosen = pool.submit(choose_boxes, frames[0], lambda: frames[20])
        driver = Driver(page, terminal.lines.get(timeout=120).split()[-1])
        try:
            driver.module("film", "m.settled()")
            driver.drag(*truth[20].centre)
            driver.drag(100, 20, 120, 50)
        finally:
            page.click("[data-action=accept]" if accept else "[data-action=cancel]")
        expect(page.locator("#farewell")).to_be_visible()
    if accept:
        clicked, drawn = chosen.result()
        assert clicked.overlap(truth[20]) > 0.8 and drawn == pytest.approx((100, 20, 20, 30), abs=0.4)
    else:
        with pytest.raises(InputError, match="no target was chosen"):
            chosen.result()


def test_choosing_without_a_browser_or_a_terminal_does_not_wait(clip, without_browser):
    with pytest.raises(InputError, match="give --box"):
        choose_boxes(np.load(clip)[0])
