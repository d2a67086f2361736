"""The tab's main flows once more, in Firefox."""

import pytest
from selenium.common import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.firefox import find_firefox, firefox
from tests.test_browser import shop  # noqa: F401 (a fixture)

# ruff: noqa: F811


class Window:
    def __init__(self, driver):
        self.driver = driver
        self.until = WebDriverWait(driver, 20, 0.05, [StaleElementReferenceException]).until

    def find(self, selector, text=""):
        """Waits until such an element shows that text."""

        def shown(driver):
            found = driver.find_elements(By.CSS_SELECTOR, selector)
            return next((one for one in found if one.is_displayed() and text in one.text), None)

        return self.until(shown, f"no {selector} shows {text!r}")

    def go(self, view):
        self.find("nav a", view).click()
        self.find("nav [aria-current]", view)

    def expect_value(self, selector, value):
        self.until(lambda _: self.find(selector).get_property("value") == value, f"{selector} lacks {value!r}")


@pytest.fixture
def window(server, shop):
    if not find_firefox():
        pytest.skip("Firefox or geckodriver is not on PATH")
    with firefox() as driver:
        driver.get(f"{server.link()}&next=/sessions/s1/")
        yield Window(driver)


def test_the_map_is_not_reloaded_by_another_view(window):
    frames = window.driver.switch_to
    frames.frame(window.find("iframe"))
    window.find("body", "main")
    window.driver.execute_script("document.body.dataset.notReloaded = 'yes'")
    frames.parent_frame()
    window.go("Notes")
    window.go("Map")
    frames.frame(window.find("iframe"))
    assert window.find("body").get_attribute("data-not-reloaded") == "yes"


def test_the_tab_saves(window, shop):
    window.find("#status", "Save pending")
    window.find("#save").click()
    window.find("#status", "2 exchanges, 1 secret masked")
    assert shop.questions() == ["My key is [masked secret]", "q2"]


def test_back_returns_to_the_query(window):
    window.go("Search")
    window.find("[type=search]").send_keys("sqlite")
    window.until(lambda driver: driver.current_url.endswith("q=sqlite"))
    window.find("#results a.passage").click()
    window.find("#exchange-26:focus-within")
    window.driver.back()
    window.expect_value("[type=search]", "sqlite")


def test_a_restored_note_does_not_overwrite_an_outside_edit(window, shop):
    window.go("Notes")
    window.find("#note").clear()
    window.find("#note").send_keys("Mine.")
    path = shop.note("MEMORY.md", "Theirs.")
    window.driver.refresh()
    window.expect_value("#note", "Mine.")
    window.find("#save-note").click()
    window.find("del", "Theirs.")
    assert path.read_text() == "Theirs."


def test_selected_text_outlives_a_redraw(window, shop):
    window.go("This session")
    window.driver.execute_script("getSelection().selectAllChildren(arguments[0])", window.find("#view p", "Noted."))
    shop.chat.chat(3)
    window.find("#view", "a3")
    assert window.driver.execute_script("return getSelection().toString()") == "Noted."
