"""How often each source is read, and how far its labels are trusted."""

from .mixture import Source

SOURCES = {
    "fewnerd": Source(4.5, all_terms=0.03, haste=0.8),
    "fewnerd_partial": Source(1.3, all_terms=0.02),
    "written": Source(3, all_terms=1, swapped=0.35),
    "frames": Source(3),
    "news": Source(0.6, unknown=0.4, all_terms=0.1, trust=0.6, haste=1.2),
    "leads": Source(0.3, unknown=0.6, all_terms=0.1, trust=0.5, shift=1, haste=1.3),
    "mentions": Source(0.5, unknown=0.6, all_terms=0.1, trust=0.5, shift=2, haste=1.3),
    "bc5cdr": Source(1.5, all_terms=0.03),
    "ncbi": Source(0.2, haste=1.3),
    "bionlp": Source(0.3, haste=1.3),
    "stackoverflow": Source(0.5, all_terms=0.05, haste=1.2),
    "wnut": Source(1, all_terms=0.1, swapped=0.3),
    "tweets": Source(0.5, all_terms=0.05, haste=1.3),
    "web": Source(1, all_terms=0.1, swapped=0.2),
    "multiconer": Source(0.4, trust=0.6, shift=3, haste=1.4),
}
# For narrowing, which needs no labels.
EVERY_TEXT = dict.fromkeys(SOURCES, Source(1))
# For the name classifier, which learns most from mentions that have free names.
_NAME_EPOCHS = {
    "fewnerd": 0.5,
    "written": 2,
    "frames": 0.5,
    "news": 0.5,
    "leads": 0.6,
    "mentions": 0.9,
    "bc5cdr": 0.3,
    "bionlp": 0.5,
    "stackoverflow": 0.7,
    "wnut": 0.5,
    "multiconer": 0.7,
}
NAME_SOURCES = {name: SOURCES[name]._replace(epochs=n) for name, n in _NAME_EPOCHS.items()}
