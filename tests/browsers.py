"""Headless Chromium and Firefox, both behind Selenium's interface. Each keeps its files in one folder."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import suppress

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.command import Command
from selenium.webdriver.support.wait import WebDriverWait

WIDTH, HEIGHT = 1366, 768  # a small laptop's screen
CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
FIREFOX_PREFERENCES = {
    "marionette.port": 0,  # any free one, which it writes to the profile
    "network.proxy.type": 0,
    "network.dns.disabled": True,  # so that it calls no server of its own
    "browser.download.folderList": 2,  # the folder in browser.download.dir
    "browser.download.alwaysOpenPanel": False,
    "full-screen-api.transition-duration.enter": "0 0",
    "full-screen-api.transition-duration.leave": "0 0",
}
MARIONETTE_NAMES = {
    Command.NEW_SESSION: "NewSession",
    Command.GET: "Navigate",
    Command.GO_BACK: "Back",
    Command.GO_FORWARD: "Forward",
    Command.REFRESH: "Refresh",
    Command.GET_CURRENT_URL: "GetCurrentURL",
    Command.GET_TITLE: "GetTitle",
    Command.GET_PAGE_SOURCE: "GetPageSource",
    Command.SCREENSHOT: "TakeScreenshot",
    Command.W3C_EXECUTE_SCRIPT: "ExecuteScript",
    Command.W3C_EXECUTE_SCRIPT_ASYNC: "ExecuteAsyncScript",
    Command.W3C_ACTIONS: "PerformActions",
    Command.W3C_ACCEPT_ALERT: "AcceptAlert",
    Command.W3C_GET_ALERT_TEXT: "GetAlertText",
    Command.FIND_ELEMENT: "FindElement",
    Command.FIND_ELEMENTS: "FindElements",
    Command.FIND_CHILD_ELEMENT: "FindElement",
    Command.FIND_CHILD_ELEMENTS: "FindElements",
    Command.CLICK_ELEMENT: "ElementClick",
    Command.CLEAR_ELEMENT: "ElementClear",
    Command.SEND_KEYS_TO_ELEMENT: "ElementSendKeys",
    Command.GET_ELEMENT_TEXT: "GetElementText",
    Command.GET_ELEMENT_TAG_NAME: "GetElementTagName",
    Command.GET_ELEMENT_RECT: "GetElementRect",
    Command.GET_ELEMENT_ATTRIBUTE: "GetElementAttribute",
    Command.GET_ELEMENT_PROPERTY: "GetElementProperty",
    Command.GET_ELEMENT_VALUE_OF_CSS_PROPERTY: "GetElementCSSValue",
    Command.IS_ELEMENT_ENABLED: "IsElementEnabled",
    Command.IS_ELEMENT_SELECTED: "IsElementSelected",
    Command.W3C_GET_CURRENT_WINDOW_HANDLE: "GetWindowHandle",
    Command.W3C_GET_WINDOW_HANDLES: "GetWindowHandles",
    Command.NEW_WINDOW: "NewWindow",
    Command.SWITCH_TO_WINDOW: "SwitchToWindow",
    Command.CLOSE: "CloseWindow",
    Command.GET_WINDOW_RECT: "GetWindowRect",
    Command.SET_WINDOW_RECT: "SetWindowRect",
}


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"these tests need {names[0]} on the PATH"
    return found


class Chromium(webdriver.Chrome):
    def __init__(self, folder):
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in [
            *CHROMIUM_FLAGS.split(),
            f"--window-size={WIDTH},{HEIGHT}",
            f"--screen-info={{{WIDTH}x{HEIGHT}}}",
            f"--user-data-dir={folder / 'profile'}",
            *["--no-sandbox"] * as_root,
        ]:
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(folder / "downloads")})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        super().__init__(options, Service(program("chromedriver")))
        self.process_id = self.capabilities["goog:processID"]

    def zoom(self, factor):
        """As a person does with Ctrl and +, for every page."""
        page = self.current_window_handle
        self.switch_to.new_window("window")
        self.get("chrome://settings")
        self.execute_async_script("chrome.settingsPrivate.setDefaultZoom(...arguments)", factor)
        self.close()
        self.switch_to.window(page)

    def page_errors(self):
        return [entry["message"] for entry in self.get_log("browser") if entry["level"] == "SEVERE"]


class Marionette:
    """Firefox's own remote control. It takes WebDriver's commands under other names, as `length:JSON`.

    geckodriver would do this translation, but Debian does not package it.
    """

    def __init__(self, port):
        self.connection = socket.create_connection(("127.0.0.1", port), timeout=120)
        self.replies = self.connection.makefile("rb")
        self.receive()  # its greeting

    def receive(self):
        length = b""
        while (sign := self.replies.read(1)) != b":":
            if not sign:
                raise ConnectionError("Firefox has gone")
            length += sign
        return json.loads(self.replies.read(int(length)))

    def send(self, name, /, **parameters):
        message = json.dumps([0, 0, name, parameters]).encode()
        self.connection.sendall(b"%d:%s" % (len(message), message))
        *_, error, result = self.receive()
        if error:
            return {"status": error["error"], "value": error}
        return result if isinstance(result, dict) and set(result) == {"value"} else {"value": result}

    def execute(self, command, parameters):
        own = {
            Command.NEW_SESSION: {"unhandledPromptBehavior": "ignore"},
            Command.SCREENSHOT: {"full": False},
        }.get(command, parameters or {})
        if command in (Command.FIND_CHILD_ELEMENT, Command.FIND_CHILD_ELEMENTS):
            own["element"] = own.pop("id")
        return self.send(f"WebDriver:{MARIONETTE_NAMES[command]}", **own)

    def close(self):
        self.replies.close()
        self.connection.close()


class Firefox(webdriver.Remote):
    def __init__(self, folder):
        profile = folder / "profile"
        profile.mkdir(exist_ok=True)
        preferences = FIREFOX_PREFERENCES | {"browser.download.dir": str(folder / "downloads")}
        (profile / "user.js").write_text(
            "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
        )
        port = profile / "MarionetteActivePort"
        port.unlink(missing_ok=True)
        flags = "--headless --marionette --no-remote --remote-allow-system-access --profile"
        self.process = subprocess.Popen(
            [program("firefox-esr", "firefox"), *flags.split(), profile],
            env=os.environ | {"MOZ_HEADLESS_WIDTH": str(WIDTH), "MOZ_HEADLESS_HEIGHT": str(HEIGHT)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.process_id = self.process.pid
        try:
            number = WebDriverWait(port, 120, 0.05, [FileNotFoundError]).until(lambda _: port.read_text())
            super().__init__(Marionette(int(number)), options=webdriver.FirefoxOptions())
        except BaseException:
            self.process.kill()
            raise
        self._is_remote = False  # or Selenium would upload typed text that names a file
        self.set_window_size(WIDTH, HEIGHT)

    def in_own_interface(self, script, *arguments):
        """Runs a script in Firefox's own window, outside the page."""
        self.command_executor.send("Marionette:SetContext", value="chrome")
        try:
            return self.execute_script(script, *arguments)
        finally:
            self.command_executor.send("Marionette:SetContext", value="content")

    def zoom(self, factor):
        self.in_own_interface("FullZoom.setZoom(...arguments)", factor)

    def page_errors(self):
        return self.in_own_interface("""
            return Services.console.getMessageArray()
              .filter((entry) => entry instanceof Ci.nsIScriptError && entry.flags === entry.errorFlag)
              .filter((entry) => /^(file|http):/.test(entry.sourceName)).map((entry) => entry.message);
        """)

    def quit(self):
        with suppress(ConnectionError):  # a test may have killed it
            self.command_executor.send("Marionette:Quit", flags=["eForceQuit"])
        self.command_executor.close()
        self.process.wait()
