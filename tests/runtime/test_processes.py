"""Threads, worker processes, new processes and long streams."""

import gc
import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, pairwise, permutations

import pytest
import spacy
import tiny
from spacy.cli.package import package
from tiny import TEXTS, TYPER, predict

from spacy_fet.text.pieces import Pieces

IN_WORKERS = """
import multiprocessing, pickle, sys, torch

def values(docs):
    names = [stem + end for stem in ("float", "int8", "ready") for end in ("", "s", "_scores")]
    return [repr(ent._.get(name)) for doc in docs for ent in doc.ents for name in names]

if __name__ == "__main__":
    torch.set_num_threads(2)
    torch.ones(512, 512) @ torch.ones(512, 512)
    nlp, texts = pickle.load(sys.stdin.buffer)
    print(values(map(nlp, texts)))
    for method in ("fork", "forkserver", "spawn"):
        multiprocessing.set_start_method(method, force=True)
        print(values(nlp.pipe(texts, n_process=2, batch_size=1)))
"""

IN_A_SERVER = """
import gc, os, signal, spacy, sys, threading

nlp = spacy.load(sys.argv[1], config={"components.fine_grained_typer.n_threads": 2})
nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "GPE", "pattern": "Norway"}])

def show():
    docs = [nlp("Norway exports fish."), *nlp.pipe(["Norway exports" + " fish" * 100] * 50)]
    print([doc.ents[0]._.fine_type for doc in docs], flush=True)

def show_at_the_end():
    threading.main_thread().join()
    show()

show()
if os.fork() == 0:
    signal.alarm(120)
    show()
    del nlp
    gc.collect()
    os._exit(0)
assert os.wait()[1] == 0
threading.Thread(target=show_at_the_end).start()
"""

FROM_PACKAGES = """
import json, sys, spacy

def heavy():
    names = "onnxruntime", "onnx", "spacy_fet.nn", "transformers.modeling_utils"
    return [name for name in names if name in sys.modules]

blank = spacy.blank("en")
found = {"entry point": heavy()}
blank.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "Norway"}])
blank.add_pipe("fine_grained_typer")
found["ready"] = bool(blank("Norway exports fish.").ents[0]._.fine_types), heavy()
import en_int8
found["int8"] = en_int8.load()("Norway exports fish.").ents[0]._.fine_type, heavy()
import en_float
found["float"] = en_float.load()("Norway exports fish.").ents[0]._.fine_type
print(json.dumps(found))
"""


def run_script(folder, source, *arguments, data=b"", **environment):
    script = folder / "script.py"
    script.write_text(source)
    result = subprocess.run(
        [sys.executable, script, *arguments],
        input=data,
        capture_output=True,
        timeout=600,
        env=os.environ | environment,
    )
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode().splitlines()


def test_a_pickled_pipeline_in_a_new_process_and_its_workers(request, tmp_path):
    nlp = tiny.add_ruler(spacy.blank("en"))
    for name in ("float", "int8", "ready"):
        folder = request.getfixturevalue(f"{name}_folder")
        source = spacy.load(folder, config={"components": {TYPER: {"extension": name}}})
        nlp.add_pipe(TYPER, name=name, source=source)
    assert nlp(TEXTS[0]).ents[0]._.int8 == "/person/athlete"
    alone, *in_workers = run_script(tmp_path, IN_WORKERS, data=pickle.dumps((nlp, TEXTS)))
    assert "['/person', '/person/athlete']" in alone
    assert in_workers == [alone] * 3


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows does not fork")
def test_a_server_may_fork_and_its_threads_may_outlive_the_main_one(trained_folder, tmp_path):
    before, in_child, after = run_script(tmp_path, IN_A_SERVER, trained_folder, OMP_NUM_THREADS="2")
    assert "/location" in before
    assert before == in_child == after


def test_packages_load_with_no_cache_and_light_imports(float_folder, int8_folder, tmp_path):
    roots = []
    for name, folder in {"float": float_folder, "int8": int8_folder}.items():
        nlp = tiny.add_ruler(spacy.load(folder))
        nlp.config["components"][TYPER]["model"]["tok2vec"]["name"] = "checkpoint/gone"
        nlp.to_disk(tmp_path / name)
        package(tmp_path / name, tmp_path, name=name, version="1", create_sdist=False)
        roots.append(tmp_path / f"en_{name}-1")
        # The package's setup.py would make this copy.
        meta = spacy.util.load_meta(shutil.copy(roots[-1] / "meta.json", roots[-1] / f"en_{name}"))
        assert "spacy-fet" in str(meta["requirements"]).replace("_", "-")
    path = os.pathsep.join(map(str, roots))
    [line] = run_script(tmp_path, FROM_PACKAGES, PYTHONPATH=path, HF_HOME=str(tmp_path / "empty"))
    assert json.loads(line) == {
        "entry point": [],
        "ready": [True, ["onnxruntime"]],
        "int8": ["/location/country", ["onnxruntime"]],
        "float": "/location/country",
    }


def test_several_threads_share_a_pipeline(any_folder, any_nlp):
    nlp = spacy.load(any_folder)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(predict, [nlp] * 8))
    assert results == [predict(any_nlp)] * 8


@pytest.mark.parametrize("n_threads", [1, 3])
def test_n_threads(trained_folder, n_threads, monkeypatch):
    torch = pytest.importorskip("torch")
    nlp = spacy.load(trained_folder, config={"components": {TYPER: {"n_threads": n_threads}}})
    callers, torch_threads, encode = set(), set(), Pieces.encode

    def watching(*arguments):
        callers.add(threading.current_thread())
        torch_threads.add(torch.get_num_threads())
        return encode(*arguments)

    monkeypatch.setattr(Pieces, "encode", watching)
    before = torch.get_num_threads()
    predict(nlp, tiny.SENTENCES * 5)
    if nlp.get_pipe(TYPER).model.is_int8:
        assert callers and len(callers | {threading.current_thread()}) <= n_threads
    else:
        assert torch_threads == {n_threads}
    assert torch.get_num_threads() == before


def growth_per_text(nlp):
    """The bytes that stay allocated for each text of a stream in which none repeats.

    A leak shows in every stretch of the stream. A table that Python happens to resize shows in
    one, so the stretch that grows least is taken.
    """
    orders = permutations(["Oslo", "won", "the", "cup", "in", "a", "novel"])
    texts = map(" ".join, orders)
    tiny.add_ruler(nlp)
    sizes = []
    tracemalloc.start()
    try:
        for _ in range(5):
            docs = nlp.pipe(islice(texts, 200), batch_size=50)
            assert sum(bool(doc.ents[0]._.fine_types) for doc in docs) == 200
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    return min(after - before for before, after in pairwise(sizes)) / 200


def test_memory_stays_flat(trained_folder):
    assert growth_per_text(spacy.load(trained_folder)) < 50


def test_memory_stays_flat_after_training_on_a_frozen_encoder():
    assert (
        growth_per_text(tiny.train(tiny.blank_typer(tiny.CNN, freeze_encoder=True), steps=1)) < 50
    )
