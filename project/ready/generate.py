"""Sample unlabelled text from GPT-2, so that the student also sees news and new names."""

import random
from itertools import islice
from pathlib import Path

import srsly
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from spacy_fet.corpus import read_records

from ..script import run
from .gazetteer import well_known
from .sentences import CITY, COUNTRY

OPENINGS = [
    "{city} (Reuters) -",
    "{city} (AP) —",
    "NEW YORK (Reuters) - Shares of",
    "Business news. Stocks closed mixed on Tuesday, as",
    "Mergers and acquisitions.\n\nThe deal came a week after",
    "Quarterly earnings.\n\nAnalysts said that",
    "Technology news.\n\n",
    "Sports news from {city}.\n\n",
    "Match report.\n\n",
    "World news: {country}.\n\n",
    "WASHINGTON —",
    "Local news, {city}.\n\nPolice said",
    "Arts and entertainment.\n\nThe review:",
    "Science and health.\n\nA study by",
]
NEW_PIECES = 80


def prompts(corpus: Path, count: int) -> list[str]:
    """Two news openings for each first few words of a corpus sentence."""
    cities, countries = well_known(CITY), well_known(COUNTRY)
    starts = [" ".join(record.words[:8]) for record in islice(read_records(corpus), count)]
    return [
        random.choice(OPENINGS).format(city=random.choice(cities), country=random.choice(countries))
        if i % 3
        else random.choice(starts)
        for i in range(count)
    ]


def main(
    corpus: Path,
    output: Path,
    generator: str = "openai-community/gpt2",
    count: int = 80_000,
    batch_size: int = 2000,
    gpu_id: int = -1,
) -> None:
    """Write COUNT passages to OUTPUT as JSON lines. CORPUS is converted training data."""
    random.seed(0)
    torch.manual_seed(0)
    torch.backends.cuda.enable_cudnn_sdp(False)  # It would plan anew at each length.
    device, dtype = (f"cuda:{gpu_id}", torch.float16) if gpu_id >= 0 else ("cpu", torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(generator, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    model = AutoModelForCausalLM.from_pretrained(generator, dtype=dtype).to(device)
    openings = sorted(prompts(corpus, count), key=len)
    passages = []
    for first in range(0, count, batch_size):
        inputs = tokenizer(openings[first : first + batch_size], padding=True, return_tensors="pt")
        pieces = model.generate(
            **inputs.to(device),
            do_sample=True,
            top_k=200,
            temperature=0.9,
            max_new_tokens=NEW_PIECES,
            pad_token_id=tokenizer.pad_token_id,
        )
        # The openings are left out: they would be the commonest text by far.
        continuations = pieces[:, inputs["input_ids"].shape[1] :].tolist()
        passages += tokenizer.batch_decode(continuations, skip_special_tokens=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_jsonl(output, ({"text": text.strip()} for text in passages))


if __name__ == "__main__":
    run(main)
