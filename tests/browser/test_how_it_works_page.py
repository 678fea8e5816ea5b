from playwright.sync_api import expect

from mfcore.charts.lesson import number
from mfcore.fitting.lesson import Lesson
from tests.browser.cells import cell_labels, click_cell
from tests.browser.driver import button, choose, settle, visit


def test_a_student_steps_plays_picks_a_cell_and_edits_it(page, serve):
    visit(page, f"{serve().url}/how_it_works")
    gaps = cell_labels(page).filter(has_text="?")
    expect(gaps).to_have_count(11)

    button(page, "Step").click()
    expect(page.get_by_text("Epoch 1.")).to_be_visible()
    expect(gaps).to_have_count(0)

    same = Lesson()
    same.step()
    total = number(same.worked(1, 2).total)
    settle(page)
    click_cell(page, 6 * 1 + 2)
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
    expect(cell_labels(page).nth(6)).to_contain_text("1★4.")
    button(page, "Play").click()
    expect(cell_labels(page).nth(6)).not_to_contain_text("1★4.")

    button(page, "Start over").click()
    expect(page.get_by_text("Epoch 0.")).to_be_visible()
    expect(gaps).to_have_count(10)
    button(page, "Restore the ratings").click()
    expect(gaps).to_have_count(11)

    button(page, "Play").click()
    button(page, "Pause").click()
    expect(button(page, "Step")).to_be_enabled()
