import pytest

from core.duplicates.subjects import cluster_by_subject

SUBJECTS = [
    ["are you hiring cleaners", "any vacancies for a cleaner", "i want a cleaning job"],
    ["can i get my eyes tested", "do you check eyesight", "is there an eye doctor"],
    ["i lost my clinic card", "how do i replace a lost card", "my card is missing"],
    ["who won the match"],
    ["do you sell airtime"],
]


def test_texts_on_one_subject_are_one_cluster_and_strays_stay_alone(encoder):
    texts = [text for subject in SUBJECTS for text in subject]
    clusters = cluster_by_subject([text.split() for text in texts], encoder, [])
    assert sorted([texts[n] for n in cluster] for cluster in clusters) == sorted(SUBJECTS)


def test_a_frame_that_many_texts_share_does_not_make_them_one_subject(encoder):
    subjects = [["a barber", "a haircut"], ["a lift", "an elevator"], ["a library"], ["a garden"]]
    framed = [[f"do you have {thing} at the youth centre" for thing in one] for one in subjects]
    texts = [text for subject in framed for text in subject]
    clusters = cluster_by_subject([text.split() for text in texts], encoder, [])
    assert sorted([texts[n] for n in cluster] for cluster in clusters) == sorted(framed)


@pytest.mark.parametrize("has_encoder", [True, False])
def test_words_that_the_faq_often_uses_join_no_texts(encoder, has_encoder):
    frame, encoder = "at the mobile testing van", encoder if has_encoder else None
    texts = [f"{thing} {frame}".split() for thing in ("music", "chairs")]
    phrasings = [f"{thing} {frame}" for thing in ("cost", "hours", "results", "privacy")] * 3
    assert len(cluster_by_subject(texts, encoder, [])) == 1
    assert len(cluster_by_subject(texts, encoder, phrasings)) == 2


def test_without_an_encoder_shared_letters_decide():
    texts = ["nimepoteza kadi yangu", "kadi yangu imepotea", "mnafungua saa ngapi"]
    assert sorted(cluster_by_subject([text.split() for text in texts], None, [])) == [[0, 1], [2]]


@pytest.mark.parametrize("texts", [[], [["one"]], [[], []], [["same"]] * 40])
def test_every_text_is_in_exactly_one_cluster(texts, encoder):
    clusters = cluster_by_subject(texts, encoder, [])
    assert sorted(n for cluster in clusters for n in cluster) == list(range(len(texts)))
