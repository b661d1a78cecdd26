"""The programs that are timed, each as a function of some texts and a batch size."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import filter_spans, load_config, load_model_from_config

from spacy_fet.errors import FetError
from spacy_fet.pipeline.factory import FACTORY_NAME

from ..corpora import RECOMMENDED_CONFIG
from .baseline import N_TYPES
from .texts import Text

Side = Callable[[Sequence[Text], int | None], object]

# It has the depth and the width of deberta-v3-small, the encoder of GLiNER's small model, and a
# simpler attention.
GLINER_ENCODER = "distilbert/distilroberta-base"
FEW_NAMES = [
    *("person", "executive", "politician", "company", "bank", "government agency", "newspaper"),
    *("country", "city", "product", "drug", "disease", "law", "currency", "stock index"),
]
_FIELDS = (
    "mining shipping farming music film sports medical legal energy steel fashion travel food"
    " insurance software railway aviation military school church museum theatre chemical textile"
    " fishing postal police water housing labour tax trade research charity publishing radio"
    " television banking retail defence"
)
_ROLES = (
    "company union agency ministry committee association worker manager regulator analyst"
    " investor supplier customer journal conference award law product brand building district"
    " project fund standard dispute"
)
MANY_NAMES = [*FEW_NAMES, *map(" ".join, product(_FIELDS.split(), _ROLES.split()))][:1000]


def with_typer(ner: str | None = None, **settings: Any) -> Language:
    nlp = spacy.load(ner) if ner else spacy.blank("en")
    nlp.add_pipe(FACTORY_NAME, config=settings)
    return nlp


def float_typer(encoder: str) -> Language:
    """A typer on spancat's encoder, in torch. Like spancat it is untrained."""
    config = load_config(RECOMMENDED_CONFIG, {"recipe.encoder": encoder})
    nlp = load_model_from_config(config, auto_fill=True)
    nlp.get_pipe(FACTORY_NAME).initialize(list, labels=list(map(str, range(N_TYPES))))
    return nlp


def with_mentions(nlp: Language, text: Text) -> Doc:
    """This stands in for an NER, at almost no cost."""
    doc = nlp.make_doc(text.text)
    spans = (doc.char_span(*offsets, "NAME", alignment_mode="expand") for offsets in text.mentions)
    doc.ents = doc.spans["mentions"] = filter_spans(spans)
    return doc


def on_given_spans(nlp: Language) -> Side:
    return lambda texts, batch_size: list(
        nlp.pipe(map(partial(with_mentions, nlp), texts), batch_size=batch_size)
    )


def on_raw_text(nlp: Language) -> Side:
    return lambda texts, batch_size: list(nlp.pipe([t.text for t in texts], batch_size=batch_size))


def gliner(names: list[str], encoder: str) -> Side:
    """GLiNER's own code at the size of its small model, with untrained heads."""
    try:
        from gliner import GLiNER
    except ImportError:
        raise FetError("Run `pip install --no-deps gliner sentencepiece` first.") from None
    model = GLiNER.from_config({"model_name": encoder}).eval()
    # Random weights would accept half of all spans, and decoding those would take most of the time.
    return lambda texts, batch_size: model.inference(
        [text.text for text in texts], names, threshold=1.0, batch_size=batch_size
    )
