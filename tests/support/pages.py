"""What a reader of a page could not see, as a browser lays it out."""

PHONE = 390
# A4 less the page's margins, in CSS pixels. US Letter is wider.
PAPER = 680

_HIDDEN = """smallest => {
    const found = [];
    const note = (why, node) => found.push(`${why}: ${node.textContent.trim().slice(0, 40)}`);
    for (const node of document.querySelectorAll("main, main *:not(svg *), svg text")) {
        const box = node.getBoundingClientRect(), style = getComputedStyle(node);
        if (!box.width) continue;
        const frame = node.ownerSVGElement?.getBoundingClientRect() ?? {left: 0, right: innerWidth};
        if (box.left < frame.left - 2 || box.right > frame.right + 2) note("outside", node);
        if (node.ownerSVGElement) {
            const {a, b} = node.getScreenCTM();
            if (parseFloat(style.fontSize) * Math.hypot(a, b) < smallest) note("too small", node);
        } else if (node.tagName != "svg" && node.scrollWidth > node.clientWidth + 1) {
            if (node.clientWidth) note("overflows", node);
        }
    }
    return found;
}"""


def hidden_at(page, width, media="screen", smallest_type=10):
    page.emulate_media(media=media)
    page.set_viewport_size({"width": width, "height": 800})
    return page.evaluate(_HIDDEN, smallest_type)


def hidden_on_a_phone(page):
    return hidden_at(page, PHONE)


def hidden_on_paper(page):
    return hidden_at(page, PAPER, "print")
