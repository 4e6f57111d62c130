"""The real Chromium, kept off the network."""

import pytest

from tests.support import needs

_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture
def page():
    """A browser tab. The test fails if the page throws or logs an error."""
    from playwright.sync_api import sync_playwright

    executable = needs.program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=_FLAGS)
        tab = browser.new_page(viewport={"width": 1200, "height": 900})
        errors = []
        tab.on("pageerror", errors.append)
        tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
        yield tab
        browser.close()
    assert errors == []


def play(audio):
    """Play an <audio> element until its clock moves, and return its duration in seconds."""
    return audio.evaluate(
        """async (audio) => {
            audio.muted = true;
            await audio.play();
            while (!audio.currentTime) await new Promise((done) => setTimeout(done, 20));
            return audio.duration;
        }"""
    )
