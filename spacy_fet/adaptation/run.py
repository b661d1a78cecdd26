"""From a labelled file to a saved int8 pipeline."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from spacy.language import Language
from spacy.util import load_model_from_config
from thinc.api import use_ops

from ..corpus import ReadOptions, Record, Summary, count_mentions, read_records
from ..corpus.tokenizing import blank_pipeline
from ..errors import FetError, require_torch
from ..evaluation import Evaluation, evaluate_records
from ..io.outputs import check_pipeline_folder, save_pipeline
from ..labels.label_data import LabelCounter
from ..optimization import quantize
from ..pipeline.loading import find_typer, use_gpu
from ..text.english import latin_majority
from .background import add_background
from .holdout import MIN_MENTIONS, count_types, hold_out
from .recipe import even_out, fit, make_config, mix

# A type needs more examples if it has fewer than this, or if it scores below this F1.
ENOUGH_EXAMPLES = 10
GOOD_F1 = 0.7
# With fewer mentions, those that were set aside would be missed.
MAX_RETRAINED = 2000
# A trial without them then only gives the scores, which so few mentions make rough anyway.
TRIAL_LENGTH = 0.5
# int8 may change this share of the answers on this many sentences.
MAX_SHARE_CHANGED = 0.1
N_CHECKED = 64


@dataclass(frozen=True)
class Adaptation:
    nlp: Language
    examples: dict[str, int]  # The training mentions of each type.
    evaluation: Evaluation | None  # None if there was too little data to measure on.
    remarks: list[str]  # Such as on mentions that the reader left out.

    def weak_types(self) -> list[str]:
        """The types that need more examples."""
        scores = self.evaluation.report()["per_type"] if self.evaluation else {}
        # F1 says little about a type with under three mentions.
        poor = {path for path, row in scores.items() if row["gold"] >= 3 and row["f"] < GOOD_F1}
        return [
            path
            for path, n_examples in self.examples.items()
            if n_examples < ENOUGH_EXAMPLES or path in poor
        ]


def adapt(
    data: Path | str,
    output_dir: Path | str,
    *,
    dev: Path | str | None = None,
    encoder: str | None = None,
    lang: str = "en",
    noisy: bool = False,
    balance: float = 0.0,
    extend: bool = False,
    seed: int = 0,
    gpu_id: int = -1,
    overwrite: bool = False,
    progress: bool = False,
    **options: Unpack[ReadOptions],
) -> Adaptation:
    """Train a typer on `data`, from the ready model or from `encoder`, and save it in int8.

    Scores are from `dev`, or else from a part of `data` that is kept out of training. With
    `noisy`, a mention's several types are taken as candidates of which one is right, and
    `balance`, from 0 to 1, says how far to disregard the types' shares of that data. With
    `extend`, the data's types join the ready ones.
    """
    require_torch("spacy-fet adapt")
    check_pipeline_folder(Path(output_dir), overwrite)
    if lang != "en" and encoder is None:
        raise FetError(f"The ready model reads English. For '{lang}', name an --encoder.")
    if extend and encoder is not None:
        raise FetError("--extend keeps the ready model's weights, so it takes no --encoder.")
    if not 0 <= balance <= 1:
        raise FetError(f"--balance must lie between 0 and 1, not {balance}.")
    if balance and (extend or not noisy):
        raise FetError("--balance needs --noisy, and does not go with --extend.")
    blank_pipeline(lang)
    use_gpu(gpu_id)
    summary = Summary()
    records = list(read_records(data, lang=lang, summary=summary, **options))
    # The ready model shows what is outside the types, but only in English.
    is_english = lang == "en" and latin_majority(w for r in records[:100] for w in r.words) >= 0
    if not is_english and len({m.types for record in records for m in record.mentions}) < 2:
        raise FetError(f"{data} has one type only. Outside English, a typer needs at least two.")

    def train(on: list[Record], length: float = 1.0) -> Language:
        counter = LabelCounter(summary.types)
        for record in on:
            counter.add(record.words, record.mentions)
        own, background = (
            add_background(on, summary.types, extend=extend) if is_english else (on, [])
        )
        mixed, share = mix(own, background)
        config = make_config(
            count_mentions(own),
            share,
            encoder=encoder,
            lang=lang,
            noisy=noisy,
            extend=extend,
            seed=seed,
            length=length,
        )
        labels = counter.label_data()
        nlp = fit(config, mixed, labels, gpu_id=gpu_id, progress=progress)
        if balance:
            even_out(nlp, labels, balance)
        return nlp

    training = records
    if dev is None:
        training, dev_records = hold_out(records, seed)
    else:
        dev_records = list(read_records(dev, lang=lang, **options))
        trained_on = {tuple(record.words) for record in records}
        if n_shared := sum(tuple(record.words) in trained_on for record in dev_records):
            summary.notes.append(f"Dev sentences that are also in the training data: {n_shared:,}")

    evaluation = None
    if len(training) < len(records) and summary.n_mentions < MAX_RETRAINED:
        evaluation = evaluate_records(train(training, TRIAL_LENGTH), dev_records)
        summary.notes.append("The scores are from a short trial. The typer has had all the data.")
        training = records
    nlp = train(training)
    if encoder is None:
        quantize(nlp, records)
    elif not _quantize_if_harmless(nlp, dev_records + records):
        summary.notes.append(f"{encoder} does not work well in int8, so it stays in float.")
    if evaluation is None and count_mentions(dev_records) >= MIN_MENTIONS:
        evaluation = evaluate_records(nlp, dev_records)
    save_pipeline(nlp, Path(output_dir), overwrite)
    counts = count_types(training)
    examples = {path: counts[path] for path in sorted(summary.types)}
    return Adaptation(nlp, examples, evaluation, [*summary.remarks(), summary.coverage()])


def _quantize_if_harmless(nlp: Language, records: list[Record]) -> bool:
    """Some encoders' activations do not survive int8. Only a CPU runs it, so one checks it."""
    sample = records[:N_CHECKED]
    typer = find_typer(nlp)
    float_weights = typer.to_bytes()
    before = evaluate_records(nlp, sample).outcomes
    try:
        quantize(nlp, sample)
    except FetError:
        return False
    on_cpu = nlp
    if typer.model.on_gpu:
        with use_ops("numpy"):
            on_cpu = load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    after = evaluate_records(on_cpu, sample).outcomes
    n_changed = sum(
        a.prediction.types != b.prediction.types for a, b in zip(before, after, strict=True)
    )
    if n_changed > max(1, MAX_SHARE_CHANGED * len(before)):
        typer.from_bytes(float_weights)
    return typer.model.is_int8
