"""Gather and label everything that the model trains on."""

import gc
import pickle
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.language import Language
from tokenizers import Tokenizer

from spacy_fet.text.token_types import Gazetteer

from ..script import run
from .inventory import PEOPLE, WRITTEN
from .kinds import Kinds, collect_kinds, group_by_meaning
from .knowledge.entries import Entry
from .knowledge.lexicon import N_TERM_GROUPS, Lexicon
from .knowledge.wordnet import WordNet
from .passages import fewnerd, wikipedia
from .passages.domains import DOMAINS, read_domain
from .passages.frames import filled_frames
from .passages.markup import marked_passages
from .passages.passage import Mention, Passage
from .passages.values import with_values
from .teacher.ner import read_guesses


class Material(NamedTuple):
    passages: dict[str, list[Passage]]  # By source.
    spare_names: list[Entry]  # To put in other names' places.
    gazetteer: Gazetteer
    kinds: Kinds


def load_material(folder: Path) -> Material:
    # Millions of small objects with no cycles: collecting them would take most of the time.
    gc.disable()
    material = Material(*pickle.loads((folder / "material.pickle").read_bytes()))
    gc.freeze()
    gc.enable()
    return material


def _readers(
    assets: Path, folder: Path, lexicon: Lexicon, ner: Language
) -> dict[str, Callable[[], Iterable[Passage]]]:
    guesses = read_guesses(folder)

    def written() -> list[Passage]:
        paths = sorted((WRITTEN / "texts").glob("*.txt"))
        return with_values([passage for path in paths for passage in marked_passages(path)], ner)

    def news() -> list[Passage]:
        passages = list(wikipedia.news(assets, lexicon, guesses))
        return with_values(passages[::2], ner) + passages[1::2]

    return {
        "fewnerd": partial(fewnerd.complete, assets, lexicon),
        "fewnerd_partial": partial(fewnerd.partial, assets, lexicon, guesses),
        **{name: partial(read_domain, domain, assets, lexicon) for name, domain in DOMAINS.items()},
        "frames": partial(filled_frames, lexicon),
        "written": written,
        "news": news,
        "leads": partial(wikipedia.leads, lexicon),
        "mentions": partial(wikipedia.mentions, lexicon),
    }


def main(
    assets: Path,
    folder: Path,
    wordnet: Path = Path("/usr/share/wordnet"),
    ner: str = "en_core_web_sm",
) -> None:
    """Write FOLDER/material.pickle, from the corpora in ASSETS and the NER teacher's labels.

    Each source's passages are kept in FOLDER/passages. Delete its file to have it read again.
    """
    gc.disable()
    nouns = WordNet(wordnet)
    tokenizer = Tokenizer.from_file(str(folder / "previous/tokenizer.json"))
    tokenizer.no_padding()
    lexicon = Lexicon(assets, nouns, tokenizer)
    passages = {}
    (folder / "passages").mkdir(exist_ok=True)
    for name, read in _readers(assets, folder, lexicon, spacy.load(ner, enable=["ner"])).items():
        path = folder / f"passages/{name}.pickle"
        if not path.exists():
            path.write_bytes(pickle.dumps([passage for passage in read() if passage]))
        passages[name] = found = pickle.loads(path.read_bytes())
        sentences = [sentence for passage in found for sentence in passage]
        n_words, n_mentions = (sum(len(s[i]) for s in sentences) for i in range(2))
        print(
            f"{name}: {len(sentences):,} sentences, {n_words:,} words, {n_mentions:,} mentions",
            flush=True,
        )

    entries = list(lexicon.entries.values())
    spare = [e for e in entries if e.well_known or e.paths == PEOPLE]
    mentions = [m for found in passages.values() for p in found for s in p for m in s.mentions]
    mentions += [Mention(0, 1, entry.paths, entry.kinds) for entry in spare]
    groups = group_by_meaning(sorted({e.kinds[-1] for e in entries if not e.paths}), N_TERM_GROUPS)
    material = Material(
        passages, spare, lexicon.gazetteer(groups), collect_kinds(mentions, nouns, assets)
    )
    print(f"{len(entries):,} known names, {len(material.kinds.names):,} kinds")
    (folder / "material.pickle").write_bytes(pickle.dumps(tuple(material)))


if __name__ == "__main__":
    run(main)
