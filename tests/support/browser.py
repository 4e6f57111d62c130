"""The real Chromium, kept off the network."""

import pytest

from tests.support import needs

_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture
def page():
    """A browser tab. The test fails if it or another tab throws or logs an error."""
    from playwright.sync_api import sync_playwright

    executable = needs.program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=_FLAGS)
        context = browser.new_context(viewport={"width": 1200, "height": 900})
        errors = []
        context.on("weberror", lambda thrown: errors.append(thrown.error))
        context.on("console", lambda line: line.type == "error" and errors.append(line.text))
        yield context.new_page()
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
