"""A stock Firefox, kept off the network. Playwright asks it for a command that it lacks, so Selenium drives it."""

import shutil

from selenium import webdriver

QUIET = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "toolkit.telemetry.server": "",
    "toolkit.telemetry.unified": False,
    # For whatever else it would ask: no proxy, and no name can be looked up. 127.0.0.1 needs neither.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}


def find_firefox():
    """Its path and its driver's, if both are there."""
    paths = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    return paths if all(paths) else None


class Geckodriver(webdriver.FirefoxService):
    def send_remote_shutdown_command(self):
        """It has no such command, and Selenium would leave its error response open. A signal follows."""


def firefox():
    # With both paths given, Selenium does not run its manager, which downloads and reports usage.
    options = webdriver.FirefoxOptions()
    options.binary_location, driver = find_firefox()
    options.add_argument("--headless")
    options.preferences.update(QUIET)
    return webdriver.Firefox(options, Geckodriver(driver))
