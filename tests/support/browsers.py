"""Firefox and WebKit as Debian ships them, each with a sound card that plays to nowhere."""

import os
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from selenium import webdriver

from tests.support.needs import program
from tests.support.waiting import wait_for

#: Firefox asks its makers' servers for these unless it is told not to.
OFFLINE = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    # Whatever is left finds no address.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}


@contextmanager
def _running(*command, **options):
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.communicate()


@contextmanager
def _desktop():
    """The environment of a home folder and a sound server of its own."""
    pulseaudio = program("pulseaudio")
    # Not under pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        socket = Path(home, "sound")
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "XDG_RUNTIME_DIR": home,
            "PULSE_SERVER": f"unix:{socket}",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
        }
        modules = [
            "--load=module-null-sink",
            f"--load=module-native-protocol-unix auth-anonymous=1 socket={socket}",
        ]
        with _running(pulseaudio, "-n", "--exit-idle-time=-1", *modules, env=environment):
            wait_for(socket.exists)
            yield environment


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    driver = program("geckodriver")
    options.add_argument("--headless")
    # As strict about sound that no gesture started as a listener's Firefox is.
    for name, value in (OFFLINE | {"media.autoplay.default": 1}).items():
        options.set_preference(name, value)
    with _desktop() as environment:
        service = webdriver.FirefoxService(driver, env=environment)
        with webdriver.Firefox(options, service) as browser:
            yield browser


@contextmanager
def webkit():
    driver, xvfb = program("WebKitWebDriver"), program("Xvfb")
    with ExitStack() as stack:
        environment = stack.enter_context(_desktop())
        screen = stack.enter_context(
            _running(xvfb, "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE, text=True)
        )
        environment["DISPLAY"] = f":{screen.stdout.readline().strip()}"
        # There is no graphics card.
        environment["WEBKIT_DISABLE_COMPOSITING_MODE"] = "1"
        service = webdriver.WebKitGTKService(driver, env=environment)
        yield stack.enter_context(webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service))
