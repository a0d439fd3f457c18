"""Opens HTML reports in Chromium, light and dark, and works their filters. Screenshots go beside the pages."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
BRIGHTNESS = "name => getComputedStyle(document.body)[name].match(/\\d+/g).reduce((sum, it) => sum + +it, 0) / 3"

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
    for file in (Path(name).resolve() for name in sys.argv[1:]):
        for scheme in ("light", "dark"):
            page, happened = browser.new_page(color_scheme=scheme, viewport={"width": 1000, "height": 700}), []
            page.on("request", lambda request, happened=happened: happened.append(request.url))
            page.on("dialog", happened.append)
            page.goto(file.as_uri())
            page.screenshot(path=file.with_suffix(f".{scheme}.png"), full_page=True)
            assert happened == [file.as_uri()] and not page.locator("script, img").count(), happened
            paper, ink = (page.evaluate(BRIGHTNESS, name) for name in ("backgroundColor", "color"))
            assert (paper - ink if scheme == "light" else ink - paper) > 150
            expect(page.locator(".row.added").first).to_be_visible()

            critical = page.locator(".finding.critical")
            if critical.count():
                page.uncheck("#critical")
                expect(critical.first).to_be_hidden()
                page.check("#critical")
                expect(critical.first).to_be_visible()
            page.set_viewport_size({"width": 380, "height": 700})
            assert page.evaluate("document.documentElement.scrollWidth") <= 380
        print(f"{file.stem}: {page.locator('.finding').count()} in place")
