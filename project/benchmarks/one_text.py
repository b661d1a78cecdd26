"""Type the text on standard input in a new process, with the ready model or a saved spancat."""

import json
import sys
from pathlib import Path
from time import perf_counter

import spacy

from .baseline import MENTIONS, with_known_mentions

if __name__ == "__main__":
    text, MENTIONS[text], n_words = json.load(sys.stdin)
    nlp = with_known_mentions(spacy.load(sys.argv[1]) if sys.argv[1:] else spacy.blank("en"))
    if not sys.argv[1:]:
        nlp.add_pipe("fine_grained_typer")
    started = perf_counter()
    nlp(text)
    rate = n_words / (perf_counter() - started)
    # Unlike `ru_maxrss`, this does not start from the parent process's peak.
    peak_kb = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    print(json.dumps({"words_per_second": rate, "peak_mb": int(peak_kb) / 1024}))
