"""The console's page in Chromium or Firefox, with speech for a microphone."""

from contextlib import ExitStack, contextmanager, nullcontext

from playwright.sync_api import expect, sync_playwright

from support import firefox, needs
from vocal.audio import files

NAMES = ("chromium", "firefox")
SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 375, "height": 740}}
SLOW = {"timeout": 45_000}
"""For whatever may have to load a model first."""
expect.set_options(timeout=15_000)


class Browser:
    def __init__(self, name, playwright, stack, speech, program, options):
        self.name, self._speech, self._program, self._launched = name, speech, program, {}
        self._playwright, self._stack, self._options = playwright, stack, options
        # With no hiss, as in Chromium, so that the level meter shows when the speech has ended.
        self._room = stack.enter_context(needs.virtual_room(quiet_hiss=False)) if name == "firefox" else None

    def _launch(self, microphone):
        if self._room:
            return firefox.launch(self._playwright, self._room, microphone=microphone, **self._options)
        capture = f"--use-file-for-fake-audio-capture={self._speech}%noloop"
        answer = "--use-fake-ui-for-media-stream" if microphone else "--deny-permission-prompts"
        return self._playwright.chromium.launch(
            executable_path=self._program or needs.program("chromium", "chromium"),
            args=["--use-fake-device-for-media-stream", capture, answer],
            **self._options,
        )

    def new_context(self, size, microphone):
        # The microphone is granted or refused to a whole browser.
        if microphone not in self._launched:
            self._launched[microphone] = self._stack.enter_context(self._launch(microphone))
        return self._launched[microphone].new_context(viewport=SIZES[size])

    def speaking(self):
        """Enter it once the page listens. Chromium plays the speech by itself when its microphone opens."""
        return self._room.playing(files.read(self._speech)) if self._room else nullcontext()


@contextmanager
def opened(name, speech, program=None, **options):
    with sync_playwright() as playwright, ExitStack() as stack:
        yield Browser(name, playwright, stack, speech, program, options)


class Visits(ExitStack):
    """Opens pages, and fails if a script did, another site was asked, or a refusal was not expected."""

    def __init__(self, browser, url):
        super().__init__()
        self.browser, self._url = browser, url
        self.expected_statuses = set()
        self._statuses, self._errors = set(), []

    def __call__(self, size="desktop", microphone=True, url=None):
        url = url or self._url
        page = self.enter_context(self.browser.new_context(size, microphone)).new_page()

        def on_request(request):
            if not request.url.startswith((url.partition("/#")[0], "blob:", "data:")):
                self._errors.append(f"It asked for {request.url}")

        def on_message(message):
            if message.type == "error" and not message.text.startswith("Failed to load resource"):
                self._errors.append(message.text)

        page.set_default_timeout(15_000)
        page.on("console", on_message)
        page.on("pageerror", lambda error: self._errors.append(str(error)))
        page.on("request", on_request)
        page.on("response", lambda response: response.status >= 400 and self._statuses.add(response.status))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(url)
        expect(page.locator("#unsaved")).to_have_text("Everything is saved")
        return page

    def __exit__(self, *failure):
        super().__exit__(*failure)
        assert self._errors == [] and self._statuses <= self.expected_statuses, (self._errors, self._statuses)


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()


def save(page):
    press(page, "Save")
    expect(page.locator("#unsaved")).to_have_text("Everything is saved")


def come_back(page):
    """As on a return from another window, when the page looks at the host without waiting for its timer."""
    page.evaluate("dispatchEvent(new Event('focus'))")


def watch_stages(page):
    """From now on `stages` in the page lists each title that Try a turn shows."""
    page.locator("#turn-glance").evaluate("""(box) => {
        window.stages = [];
        const title = box.querySelector("p");
        const note = () => stages.at(-1) === title.textContent || stages.push(title.textContent);
        new MutationObserver(note).observe(box, { childList: true, subtree: true });
    }""")


def keep_blobs(page):
    """From now on `lastBlob` in the page is the last sound that it was given."""
    page.evaluate("() => { const url = URL.createObjectURL; URL.createObjectURL = b => url(lastBlob = b) }")


def last_blob(page):
    return bytes.fromhex(page.evaluate("async () => (await window.lastBlob.bytes()).toHex()"))
