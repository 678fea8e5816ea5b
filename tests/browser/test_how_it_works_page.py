from playwright.sync_api import expect

from mfcore.fitting.lesson import Lesson
from mfcore.present.charts.lesson import number
from tests.browser.cells import cell_texts, click_cell
from tests.browser.driver import button, choose, settle, visit, wait_until

RATINGS = 24  # the two thin tables' cells come first


def test_a_student_steps_plays_picks_a_cell_and_edits_it(page, server):
    visit(page, f"{server.url}/how_it_works")
    wait_until(lambda: cell_texts(page).count("?") == 11)

    button(page, "Step").click()
    expect(page.get_by_text("Epoch 1.")).to_be_visible()
    wait_until(lambda: cell_texts(page).count("?") == 0)

    same = Lesson()
    same.step()
    total = number(same.worked(1, 2).total)
    settle(page)
    click_cell(page, RATINGS + 6 * 1 + 2)
    expect(page.get_by_text("Ben gave it 4★")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="Added up")).to_contain_text(total)
    network = page.get_by_alt_text("The one-hot ids of Ben and Top Gun")
    assert total in network.get_attribute("alt")

    button(page, "Play").click()
    expect(page.get_by_text("Epoch 1.")).to_have_count(0)
    expect(page.get_by_text("It has settled")).to_be_visible()

    choose(page, "Film", "Die Hard")
    expect(page.get_by_text("Ben hasn't seen it. The prediction is 4.")).to_be_visible()
    page.get_by_role("radio", name="1★").click()
    wait_until(lambda: cell_texts(page)[RATINGS + 6].startswith("1★ 4."))
    button(page, "Play").click()
    wait_until(lambda: not cell_texts(page)[RATINGS + 6].startswith("1★ 4."))

    button(page, "Start over").click()
    expect(page.get_by_text("Epoch 0.")).to_be_visible()
    wait_until(lambda: cell_texts(page).count("?") == 10)
    button(page, "Restore the ratings").click()
    wait_until(lambda: cell_texts(page).count("?") == 11)

    button(page, "Play").click()
    button(page, "Pause").click()
    expect(button(page, "Step")).to_be_enabled()
