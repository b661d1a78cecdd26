"""A larger NER marks the names that Few-NERD's partial file and the news leave unlabelled."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import srsly
import torch
from spacy.util import minibatch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from spacy_fet.corpus import read_records

from ...script import run
from ..texts import rows, split

TEACHER = "dslim/distilbert-NER"
NEWS = ("wikipedia/current_events", "wikipedia/wikinews")
# Few-NERD marks most of its names, so guesses add little there. Unguessed words stay in doubt.
FEWNERD_STEP = 4
MAX_WORDS = 100
SENTENCES_PER_FILE = 2048


class Guess(NamedTuple):
    tags: list[str]  # CoNLL's, one for each word.
    confidence: list[float]  # That the word is inside a name, or outside, as its tag says.


def read_guesses(folder: Path) -> dict[tuple[str, ...], Guess]:
    return {
        tuple(words): Guess(tags, confidence)
        for path in sorted((folder / "ner").glob("*.json"))
        for words, tags, confidence in srsly.read_json(path)
    }


def _sentences(assets: Path) -> Iterator[list[str]]:
    for name in NEWS:
        for row in rows(assets, name):
            yield from (words for _, words in split(row["text"]).sentences())
    for record in list(read_records(assets / "fewnerd/train_partial.txt"))[::FEWNERD_STEP]:
        labelled = {i for mention in record.mentions for i in range(mention.start, mention.end)}
        if any(w[0].isupper() and i not in labelled for i, w in enumerate(record.words) if i):
            yield record.words


@torch.inference_mode()
def main(assets: Path, folder: Path, part: int = 0, parts: int = 1) -> None:
    """Write FOLDER/ner. Finished files are kept, so a stopped run resumes."""
    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    model = AutoModelForTokenClassification.from_pretrained(TEACHER).eval()
    sentences = [words for words in _sentences(assets) if len(words) <= MAX_WORDS]
    groups = list(enumerate(minibatch(sentences, SENTENCES_PER_FILE)))
    (folder / "ner").mkdir(parents=True, exist_ok=True)
    for number, group in groups[part::parts]:
        path = folder / f"ner/{number:03}.json"
        if path.exists():
            continue
        guesses = []
        group.sort(key=lambda words: len(tokenizer.tokenize(" ".join(words))))
        for batch in minibatch(group, 24):
            inputs = tokenizer(
                batch, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt"
            )
            for i, scores in enumerate(model(**inputs).logits.softmax(-1)):
                firsts = {word: p for p, word in reversed(list(enumerate(inputs.word_ids(i))))}
                scores = scores[[firsts.get(word, 0) for word in range(len(batch[i]))]]
                best = scores.argmax(-1)
                confidence = torch.where(best == 0, scores[:, 0], 1 - scores[:, 0])
                tags = [model.config.id2label[tag] for tag in best.tolist()]
                guesses.append((batch[i], tags, [round(c, 2) for c in confidence.tolist()]))
        srsly.write_json(path.with_suffix(".tmp"), guesses, indent=0)
        path.with_suffix(".tmp").replace(path)
        print(f"{path.name} of {len(groups)}", flush=True)


if __name__ == "__main__":
    run(main)
