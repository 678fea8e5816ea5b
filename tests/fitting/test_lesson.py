import copy
import itertools
from xml.etree import ElementTree

import numpy as np
import pytest

from mfcore import UserError
from mfcore.fitting.lesson import FILMS, GAP, PEOPLE, Lesson
from mfcore.present.charts.lesson import cell_texts, label_offsets, number
from mfcore.present.charts.network import network_diagram

ANA, BEN, EMI = (PEOPLE.index(name) for name in ("Ana", "Ben", "Emi"))
DIE_HARD, NOTTING_HILL = (FILMS.index(name) for name in ("Die Hard", "Notting Hill"))


def played(lesson):
    while not lesson.settled:
        lesson.step()
        assert lesson.epoch < 2000
    return lesson


@pytest.mark.parametrize("seed", range(4))
def test_it_matches_the_known_ratings_and_fills_the_gaps_by_taste(seed):
    lesson = played(Lesson(seed=seed))
    assert lesson.errors[-1] < 0.2 < 2 < lesson.errors[0]
    gaps = ([BEN, EMI, ANA], [DIE_HARD, NOTTING_HILL, NOTTING_HILL])
    assert (lesson.stars[gaps] == GAP).all()
    assert lesson.product[gaps] == pytest.approx([4.5, 4, 0.5], abs=0.6)


def test_the_product_is_the_whole_model_with_no_mean_or_biases():
    lesson = played(Lesson())
    people, films = np.indices(lesson.stars.shape, dtype=np.int32).reshape(2, -1)
    assert lesson.factors.predict(people, films) == pytest.approx(lesson.product.ravel(), abs=1e-5)


def test_the_first_step_already_shows():
    lesson = Lesson()
    assert cell_texts(lesson)[BEN][DIE_HARD] == "?"
    lesson.step()
    assert lesson.errors[1] < lesson.errors[0] - 0.05
    assert number(lesson.product[BEN, DIE_HARD], 1) in cell_texts(lesson)[BEN][DIE_HARD]


def test_an_edit_keeps_what_was_learned_and_is_then_learned_too():
    lesson = played(Lesson())
    before = lesson.product
    lesson.rate(ANA, NOTTING_HILL, 4)
    assert (lesson.product == before).all()
    assert played(lesson).product[ANA, NOTTING_HILL] > before[ANA, NOTTING_HILL] + 1
    assert Lesson().stars[ANA, NOTTING_HILL] == GAP


@pytest.mark.parametrize("stars", [1, 5])
@pytest.mark.parametrize("person", range(len(PEOPLE)))
def test_after_any_odd_rating_one_play_settles_it_within_the_scale(person, stars):
    settled = played(Lesson())
    shared = settled._checkpoint.model.background  # which holds a lock, and never changes
    for film in range(len(FILMS)):
        lesson = copy.deepcopy(settled, {id(shared): shared})
        lesson.rate(person, film, stars)

        assert played(lesson).epoch < settled.epoch + 300
        gaps = np.array(cell_texts(lesson))[lesson.stars == GAP]
        assert all(1 <= float(text.split()[0]) <= 5 for text in gaps)
        assert -2.5 < lesson.product.min() < lesson.product.max() < 7.5


def test_the_error_follows_an_edit_and_its_correction_at_once():
    lesson = played(Lesson())
    before = lesson.errors[-1]
    lesson.rate(ANA, DIE_HARD, 1)
    assert lesson.errors[-1] > 0.7
    lesson.rate(ANA, DIE_HARD, 5)
    assert lesson.errors[-1] == before


def test_a_persons_last_rating_stays():
    lesson = Lesson()
    for film in range(1, len(FILMS)):
        lesson.rate(ANA, film, GAP)
    with pytest.raises(UserError, match="needs one rating"):
        lesson.rate(ANA, 0, GAP)
    assert lesson.stars[ANA, 0] == 5


@pytest.mark.parametrize("seed", range(5))
def test_no_table_of_ratings_makes_it_diverge(seed):
    lesson = Lesson(np.random.default_rng(seed).choice([GAP, 1, 5], (6, 6)), seed)
    for _ in range(150):
        lesson.step()
    assert lesson.errors[-1] < lesson.errors[0]


def test_each_worked_sum_adds_up_on_paper_and_the_network_shows_it():
    lesson = played(Lesson())
    for person, film in np.ndindex(lesson.stars.shape):
        worked = lesson.worked(person, film)
        assert worked.terms == pytest.approx(worked.person_tastes * worked.film_tastes, abs=0.0051)
        assert worked.total == pytest.approx(worked.terms.sum())
        assert worked.total == pytest.approx(lesson.product[person, film], abs=0.04)
    diagram = ElementTree.fromstring(network_diagram(lesson, BEN, DIE_HARD))
    texts = list(diagram.itertext())
    boxes = dict(zip(texts[::2], texts[1::2], strict=True))
    assert boxes["Ben, one-hot"] == "0 1 0 0 0 0"
    assert boxes["Predicted rating"] == number(lesson.worked(BEN, DIE_HARD).total)


@pytest.mark.parametrize("seed", range(20))
def test_the_map_s_labels_never_overlap(seed):
    random, names = np.random.default_rng(seed), [*PEOPLE, *FILMS]
    places = 0.5 + random.uniform(-0.4, 0.4, (12, 2)) * random.choice([0.01, 0.3, 1])

    middles = places * [400, -250] + [*label_offsets(places, names).values()]

    for (a, one), (b, other) in itertools.combinations(zip(middles, names, strict=True), 2):
        assert abs(a[0] - b[0]) >= 3.7 * len(one + other) or abs(a[1] - b[1]) > 14.9
