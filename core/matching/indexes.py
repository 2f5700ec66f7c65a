"""Finds an FAQ's index among the cached ones, or builds it."""

from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from core import cache
from core.encoders import Encoder
from core.errors import NotIndexed
from core.knowledge import Knowledge
from core.languages import ENGLISH
from core.matching.building import Progress, build_index, can_extend
from core.matching.corpus import Corpus, in_language
from core.matching.features import Index
from core.matching.hybrid import HybridRanker
from core.matching.papers import PaperRanker, build_paper_index
from core.matching.ranking import Ranker
from core.matching.scorer import Scorer, profile_of
from core.matching.teacher import Teacher
from core.starter.health_names import health_names
from core.text.language import Language
from core.text.lexicon import Lexicon, parse_lexicon
from core.text.normalizer import Normalizer
from core.verdict import Method

_KEPT_FILES = 12  # for each language
_TRIED_BASES = 4
_DATA = ("matching/*.txt", "starter/*.npz")

# What to do about a missing index. "quick" may give an edited FAQ a provisional one, made in a
# second or two. "nothing" raises NotIndexed.
Build = Literal["full", "quick", "nothing"]


class Opened(NamedTuple):
    normalizer: Normalizer
    ranker: Ranker
    terms: frozenset[str]
    provisional: bool = False  # built in haste, on what an earlier index had learned


def open_index(
    knowledge: Knowledge,
    language: Language,
    cache_dir: Path,
    encoder: Encoder | None,
    method: Method,
    build: Build,
    progress: Progress,
) -> Opened:
    is_english = language.code == ENGLISH  # the encoders read no other language
    is_hybrid = method == "hybrid"
    teacher = Teacher.of(knowledge, encoder) if encoder and is_hybrid and not is_english else None
    encoder = encoder if is_hybrid and is_english else None
    second = encoder and encoder.second
    models = (encoder and encoder.fingerprint, second and (second.fingerprint, second.adapts))
    taught_by = teacher and teacher.encoder.fingerprint
    version = cache.key(cache.data_version(*_DATA), language.fingerprint, method, models, taught_by)
    entries = (in_language(entry, language) for entry in knowledge.entries)
    content = [(entry.phrasings, entry.answer, entry.not_for) for entry in entries]
    lexicon = parse_lexicon(knowledge.lexicon)
    listed = (lexicon.spellings, lexicon.synonyms, sorted(lexicon.terms))
    key = cache.key(content, listed, knowledge.out_of_scope, teacher and teacher.texts)
    prefix = f"faq-{cache.key(language.code)[:6]}"
    path = cache_dir / f"{prefix}-{version}-{key}.npz"
    hasty = path.with_stem(f"{path.stem}-quick")

    def built(corpus: Corpus, earlier: cache.Arrays | None = None) -> cache.Arrays:
        if is_hybrid:
            arrays = build_index(corpus, encoder, progress, earlier, teacher=teacher)
        else:
            slow = "Training the paper's network: a minute or more past 1,000 phrasings"
            progress(slow if method == "ihafr" else "Indexing")
            arrays = build_paper_index(corpus.phrasings, language, network=method == "ihafr")
        return arrays | cache.nested("normalizer", corpus.normalizer.arrays)

    arrays = cache.load(path)
    provisional = False
    if arrays is None and build != "full" and is_hybrid:
        arrays = cache.load(hasty)
        if arrays is None and build == "nothing":
            raise NotIndexed
        if arrays is None and (bases := cache.newest_first(cache_dir, f"{prefix}-{version}-*.npz")):
            corpus = Corpus.read(knowledge, language)
            if earlier := _nearly_the_same(corpus, bases[:_TRIED_BASES]):
                arrays = cache.load_or_build(hasty, lambda: built(corpus, earlier))
        provisional = arrays is not None
    if arrays is None:
        arrays = cache.load_or_build(path, lambda: built(Corpus.read(knowledge, language)))
    cache.prune(hasty if provisional else path, f"{prefix}-*.npz", _KEPT_FILES)

    terms = listed_terms(lexicon, language)
    unrespelt = replace(lexicon, terms=lexicon.terms | {(term,) for term in terms})
    normalizer = Normalizer(cache.part("normalizer", arrays), unrespelt, language)
    if not is_hybrid:
        return Opened(normalizer, PaperRanker(arrays, language), terms)
    index = Index(arrays, language, encoder, terms)
    scorer = Scorer.shipped(profile_of(encoder, is_taught=index.is_taught))
    return Opened(normalizer, HybridRanker(index, scorer), terms, provisional)


def listed_terms(lexicon: Lexicon, language: Language) -> frozenset[str]:
    """The words that must not be taken for one another."""
    own = frozenset(term[0] for term in lexicon.terms if len(term) == 1)
    return own | health_names() if language.code == ENGLISH else own


def _nearly_the_same(corpus: Corpus, paths: list[Path]) -> cache.Arrays | None:
    rows = corpus.rows()
    for path in paths:
        found = cache.load(path, "digests")
        if found and can_extend(found["digests"], rows) and (earlier := cache.load(path)):
            return earlier
    return None
