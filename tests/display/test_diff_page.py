from spacy_smartsub.annotation.frames import make_frame, write_frames
from spacy_smartsub.display.diff_views import render_changes
from spacy_smartsub.teaching.comparing import Changes


def labelled(blank, first, second):
    doc = blank("Zinc blocks the pump in cells and salt lifts it .")

    def frames(arguments, status):
        blocks = make_frame(doc, (1, 2), [("ARG0", 0, 1), *arguments])
        return [blocks, make_frame(doc, (8, 9), [("ARG1", 9, 10)], status=status)]

    write_frames(doc, frames([("ARG1", 2, 6)], "stated"), key="srl_gold")
    write_frames(doc, frames(first, second))
    return doc


def test_changes_are_named_marked_and_filtered(visit, blank):
    total = Changes()
    pair = labelled(blank, [("ARG1", 2, 4)], "stated"), labelled(blank, [("ARG1", 2, 6)], "denied")
    html = render_changes(list(total.add(*pair)), total, ("old", "new"))
    page = visit(html, viewport={"width": 390, "height": 800})
    shown = page.locator("section:visible")
    assert shown.count() == 2 and dict(total.kinds) == {"edge moved": 1, "status": 1}
    page.get_by_role("button", name="edge moved 1").click()
    assert (
        shown.locator("ins").all_inner_texts() == ["in cells"] and not shown.locator("del").count()
    )
    page.get_by_role("button", name="worse 1").click()
    assert shown.count() == 0
    page.get_by_role("button", name="all").first.click()
    assert shown.locator("ins").all_inner_texts() == ["denied"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
