"""No trial runs cropped or at a wrong size, and what a participant must read is in sight."""

import math

import pytest
from player import downloaded
from selenium.webdriver import Keys

CARD_CM, DEGREES = 8.56, 6
SCREEN_PIXELS = "return document.querySelector(arguments[0]).getBoundingClientRect().width * devicePixelRatio"
IN_PAGE = "document.head.append(Object.assign(document.createElement('script'), {text: arguments[0]}))"
BELOW = """
const { scrollHeight, scrollTop, clientHeight } = document.querySelector('.scrolling');
return scrollHeight - scrollTop - clientHeight;
"""
IN_SIGHT = """
const element = document.querySelector(arguments[0]);
const { left, top, right, bottom } = element.getBoundingClientRect();
const [x, y] = [(left + right) / 2, (top + bottom) / 2];
const sides = [[left + 2, y], [right - 2, y], [x, top + 2], [x, bottom - 2]];
return sides.every((side) => element.contains(document.elementFromPoint(...side)));
"""


def zoom(player, factor):
    player.browser.zoom(factor)
    player.until(lambda: player.browser.execute_script("return devicePixelRatio") == factor)


def set_distance(player, centimetres):
    field = player.browser.find_element("css selector", "input[type=number]")
    field.clear()
    field.send_keys(str(centimetres))


def test_a_second_enter_or_a_zoom_does_not_spoil_the_calibration(quick_player, browser, tmp_path, read_csv):
    player = quick_player(browser())
    script = player.browser.execute_script
    player.browser.get(player.address)
    player.reach("participant")
    player.press("ann", Keys.ENTER)
    player.reach("calibration")
    player.press(Keys.ENTER, Keys.RIGHT * 5)
    card = script(SCREEN_PIXELS, "#card")
    assert card == 329

    def degrees():
        return math.degrees(2 * math.atan(script(SCREEN_PIXELS, ".trial img") / card * CARD_CM / 2 / 80))

    zoom(player, 1.25)
    player.until(lambda: script(SCREEN_PIXELS, "#card") == pytest.approx(card, abs=0.1))
    player.press(Keys.ENTER)
    player.reach("instructions")
    player.play(trials=1)
    assert degrees() == pytest.approx(DEGREES, abs=0.01)

    zoom(player, 2)  # at the question, when the pictures are gone
    assert player.play(trials=2) == "question" and player.screens[-3:-1] == ["calibration", "ready"]
    assert degrees() == pytest.approx(DEGREES, abs=0.01)
    player.play()
    rows = read_csv(downloaded(player, tmp_path))
    assert {(row["pixels_per_cm"], row["image_width_px"], row["interrupted"]) for row in rows} == {
        ("38.4", "322.3", "0")
    }


def test_a_trial_that_would_be_cropped_stops_and_starts_again(quick_player, browser, tmp_path, read_csv):
    player = quick_player(browser())
    script = player.browser.execute_script
    player.browser.set_window_size(800, 500)
    player.browser.get(player.address + "?participant=ann")
    player.reach("calibration")
    set_distance(player, 140)  # so that the pictures fit the screen, but not the window
    player.read("it will fill the screen")
    player.play(stop="start")
    script(IN_PAGE, "DESIGN.settings.stimulus_ms = 1e6")  # so that the picture waits for this test
    player.press(" ")
    player.until(lambda: script("return document.querySelector('img.shown')"))
    images = script("return [...document.images].map((image) => image.getAttribute('src'))")
    script("document.exitFullscreen()")
    player.reach("calibration")
    assert not script("return document.images.length")
    script(IN_PAGE, "DESIGN.settings.stimulus_ms = 40")
    assert player.play() == "end" and list(player.seen[0]) == images
    rows = read_csv(downloaded(player, tmp_path))
    assert [(row["interrupted"], row["image_fits"]) for row in rows] == [("1", "1")] + [("0", "1")] * 7


def test_advice_and_long_instructions_are_in_sight_at_double_zoom(quick_player, browser):
    texts = {"instructions": "Read this line.\n" * 40 + "Press {yes} or {no}."}
    player = quick_player(browser(), texts=texts, fullscreen=False)
    script = player.browser.execute_script
    player.browser.get(player.address + "?participant=ann")
    zoom(player, 2)
    player.reach("calibration")
    set_distance(player, 400)
    player.click("Continue")
    player.read("sit at most")
    assert all(script(IN_SIGHT, part) for part in ("[role=alert]", "button", "input[type=range]", "#card"))
    advised = player.browser.find_element("css selector", "[role=alert]").text.split()
    set_distance(player, advised[advised.index("cm") - 1])
    player.play(stop="instructions")

    assert script(BELOW) > 500
    while script(BELOW) > 2:  # which fails if the space bar leaves this screen too soon
        assert script(IN_SIGHT, ".quiet")
        player.press(" ")
    player.press(" ")
    player.reach("start")


def test_a_pinched_page_runs_no_trial(quick_player, chromium):
    player = quick_player(chromium(), fullscreen=False)
    player.browser.get(player.address + "?participant=ann")
    player.play(stop="start")
    player.browser.execute_cdp_cmd("Emulation.setPageScaleFactor", {"pageScaleFactor": 1.2})
    player.press(" ")
    player.read("Pinch it back")
