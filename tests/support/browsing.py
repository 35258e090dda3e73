"""A browser tab that notices script errors, blocked content, outside calls and accessibility faults."""

from axe_playwright_python.sync_playwright import Axe

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 720}
WCAG_22_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}
PASSWORD = "a long test password"
GLANCE = 320  # milliseconds


class Tab:
    def __init__(self, browser, url, session=None, screenshots=None):
        self.page = browser.new_context(base_url=url, viewport=DESKTOP, storage_state=session).new_page()
        self.screenshots, self.errors = screenshots, []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda line: "Content Security Policy" in line.text and self.errors.append(line.text))
        self.page.on("request", lambda sent: "://127.0.0.1:" in sent.url or self.errors.append(sent.url))
        self.page.on("dialog", lambda dialog: dialog.accept())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.page.context.close()
        assert self.errors == []

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()

    def read_card(self):
        """Take the moment that a quick expert needs. A card ignores presses that come sooner."""
        self.page.locator("main[data-busy=false]").wait_for()
        self.page.wait_for_timeout(GLANCE)

    def choose_password(self, button, username=None):
        if username:
            self.page.get_by_label("Username").fill(username)
        for field in self.page.locator("[type=password]").all():
            field.fill(PASSWORD)
        self.press(button)
        self.page.get_by_role("button", name="Sign out").wait_for()

    def look(self, name):
        """Check the screen on a phone in the dark theme, then on a desktop in the light one."""
        for device, size, theme in (("phone", PHONE, "dark"), ("desktop", DESKTOP, "light")):
            self.page.set_viewport_size(size)
            self.page.emulate_media(color_scheme=theme)
            if self.screenshots:
                self.page.screenshot(path=self.screenshots / f"{name}-{device}.png", full_page=True, caret="initial")
            overflow = self.page.evaluate("document.documentElement.scrollWidth - innerWidth")
            assert overflow <= 0, f"{name} scrolls sideways on a {device}"
            found = Axe().run(self.page, options=WCAG_22_AA)
            assert not found.violations_count, f"{name} on a {device}: {found.generate_report()}"
