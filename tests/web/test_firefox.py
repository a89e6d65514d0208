"""The main paths in a stock Firefox, which Playwright cannot drive."""

import shutil

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import MarionetteException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.support import require
from tests.web.support import decision, states


class Tab:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def shows(self, words):
        script = "return document.readyState === 'complete' && document.body.innerText.includes(arguments[0])"
        waiting = Wait(self.driver, timeout=15, ignored_exceptions=MarionetteException)
        return waiting.until(lambda driver: driver.execute_script(script, [words]), message=f"No {words!r}")

    def press(self, keys):
        self.driver.actions.sequence("key", "keyboard").send_keys(keys).perform()


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    require(program, "firefox")
    driver = Marionette(bin=program, app="fxdesktop", port=0, headless=True, workspace=str(tmp_path))
    try:
        driver.start_session()
        yield Tab(driver)
    finally:
        driver.cleanup()


def test_a_review_outlasts_a_restart_and_its_claim_is_edited_and_added_to(machine, serve, firefox):
    machine.submit(decision("We deploy on Mondays"))
    served = serve(machine, "owner")
    firefox.driver.navigate(served.link)
    firefox.press(f"e{Keys.END} and Fridays.")
    assert firefox.shows("We deploy on Mondays and Fridays. (decision")
    served.stop()
    firefox.find("#promotion .primary").click()
    assert firefox.shows("The server does not answer")
    firefox.driver.navigate(serve(machine, "owner").link)
    firefox.press("p")
    assert firefox.shows("Promoted 1 submission")
    assert states(machine) == {"We deploy on Mondays and Fridays.": "active"}

    firefox.press("u")
    assert firefox.shows("What the submitter wrote")
    firefox.press(f"xRNot so.{Keys.ENTER}")
    assert firefox.shows("Rejected 1 submission")

    firefox.press("n")
    assert firefox.shows("Keep it personal")
    firefox.find("[name='claim.text']").send_keys("Lint with ruff")
    firefox.find("form .primary").click()
    assert firefox.shows("Timeline")
    firefox.press(f"e{Keys.END} first.")
    firefox.find("#edit .primary").click()
    assert firefox.shows("What it replaced")
    assert [claim["text"] for claim in machine.json("list")] == ["Lint with ruff first."]
