import gzip
import json

import pytest
import spacy
import tiny
from bulk_samples import MESSI, annotated, jsonl, load_docs, read, read_csv, write_corpus
from spacy.tokens import Doc, DocBin, Span

from spacy_fet.annotation import annotate, annotator
from spacy_fet.errors import FetError
from spacy_fet.pipeline import extensions
from spacy_fet.pipeline.assembly import build_pipeline
from spacy_fet.pipeline.extensions import entity_record


def test_records_are_those_of_the_pipeline_with_the_other_fields(tmp_path, ner):
    extra = {"id": 2**70, "meta": {"tags": ["ø", None]}, "spans": "not ours"}
    records = [extra | {"text": text} for text in ["", *tiny.TEXTS, " \n", "😀\u2028 Oslo"]]
    written, rejected = annotated(jsonl(tmp_path, *records), ner=ner, chunk_size=4)
    nlp = build_pipeline(ner, None)
    assert written == [
        record | {"entities": [entity_record(ent) for ent in nlp(record["text"]).ents]}
        for record in records
    ]
    [oslo] = written[-1]["entities"]
    assert list(oslo) == ["text", "start", "end", "label", "type", "types", "scores", "full_name"]
    assert (oslo["text"], oslo["start"], oslo["end"], oslo["label"]) == ("Oslo", 3, 7, "NAME")
    assert not rejected
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]


def test_a_folder_is_read_in_order(tmp_path, ner):
    folder = tmp_path / "in"
    (folder / "b").mkdir(parents=True)
    (folder / "a.TXT").write_bytes(b"\xef\xbb\xbfOslo\r\nis cold.")
    (folder / "b" / "c.jsonl.gz").write_bytes(gzip.compress(b'{"text": "Nokia"}\r\n\r\n'))
    (folder / "b" / "d.txt").write_text("Lagos", encoding="utf-16")
    (folder / "e.jsonl.gz").write_bytes(gzip.compress(b'{"text": "Nokia"}')[:-9])
    (folder / "notes.pdf").touch()
    (folder / ".hidden.txt").touch()
    report = annotate(folder, tmp_path / "out.jsonl", ner=ner)
    assert [(r.get("file"), r["text"]) for r in read(tmp_path / "out.jsonl")] == [
        ("a.TXT", "Oslo\nis cold."),
        (None, "Nokia"),
    ]
    assert [record["file"] for record in read(report.rejected_file)] == ["b/d.txt", "e.jsonl.gz"]
    assert report.skipped_files == [folder / "notes.pdf"]


LABELLED = {
    "columns.txt": "We\tO\nsaw\tO\nOslo\tB-city\n",
    "quoted.txt": '"O"\t"We"\n"O"\t"saw"\n"B-city"\t"Oslo"\n',
    "columns.jsonl": "We\tO\nsaw\tO\nOslo\tB-city\n",
    "brackets.txt": "We saw [Oslo](/city)\n",
    "excel.txt": "text\tmention\ttype\nWe saw Oslo\tOslo\tcity\n",
    "mentions.csv": "text,mention,type\nWe saw Oslo,Oslo,city\n",
    "tags.json": '[{"tokens": ["We", "saw", "Oslo"], "ner_tags": ["O", "O", "B-city"]}]',
    "tokens": "We|O saw|O Oslo|B-city\nWe|O saw|O\n",
    "utf16.jsonl": '{"text": "🎉🎉 We flew to Oslo on Monday.", "spans": [[16, 20, "city"]]}',
    "brat.ann": "T1\tcity 7 11\tOslo\n",
}


@pytest.mark.parametrize("name", LABELLED)
def test_a_file_that_convert_takes_brings_its_spans(tmp_path, int8_folder, name):
    (tmp_path / "brat.txt").write_text("We saw Oslo")
    (tmp_path / name).write_text(LABELLED[name], encoding="utf-8")
    [record, *_], _ = annotated(tmp_path / name, model=int8_folder)
    [entity] = record["entities"]
    assert record["text"][entity["start"] : entity["end"]] == entity["text"] == "Oslo"
    assert entity["label"].strip("/") == "city"


@pytest.mark.parametrize(
    "text",
    [
        "Take vitamin B",
        "Dear Ada,\n\nsee you in Oslo, or in Lagos.\nPlan B\n",
        "See [the map](https://example.org/oslo).\nAnd [this](map.html).",
        "Oslo\nLagos\n",
        "text, sound and video\ncome from Oslo, mostly.\n",
        "",
    ],
)
def test_prose_is_not_taken_for_a_labelled_file(tmp_path, full_folder, text):
    (tmp_path / "a.txt").write_text(text)
    [record], _ = annotated(tmp_path / "a.txt", model=full_folder)
    assert record["text"] == text


def test_a_folder_may_hold_texts_beside_a_table(tmp_path, full_folder):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text("Oslo, a city.\nIt is cold.")
    (tmp_path / "in" / "b.csv").write_text("id,remark\n1,Lagos")
    annotate(tmp_path / "in", tmp_path / "out.jsonl", model=full_folder, text_field="remark")
    texts = [record["text"] for record in read(tmp_path / "out.jsonl")]
    assert texts == ["Oslo, a city.\nIt is cold.", "Lagos"]


def test_offsets_refer_to_a_text_that_the_record_has(tmp_path, int8_folder):
    given = {"text": "(Oslo)", "tokens": ["(", "Oslo", ")"], "ner_tags": ["O", "B-city", "O"]}
    [record], _ = annotated(jsonl(tmp_path, given), model=int8_folder)
    [entity] = record["entities"]
    assert record["text"] == "(Oslo)"
    assert record[record["text_field"]][entity["start"] : entity["end"]] == "Oslo"


def test_a_file_of_tag_names_decodes_numbered_tags(tmp_path, command, int8_folder):
    source = jsonl(tmp_path, {"tokens": ["in", "Oslo"], "ner_tags": [0, 1]})
    (tmp_path / "tags").write_text("O\nB-city\n")
    options = [f"--types={tmp_path / 'tags'}", f"--model={int8_folder}"]
    command("annotate", source, tmp_path / "out.jsonl", *options)
    [entity] = read(tmp_path / "out.jsonl")[0]["entities"]
    assert (entity["text"], entity["label"]) == ("Oslo", "city")


def test_spans_in_place_get_offsets_in_characters_and_keep_their_type(tmp_path, int8_folder):
    given = {"start": 16, "end": 20, "type": "GPE"}
    source = jsonl(tmp_path, {"text": "🎉🎉 We flew to Oslo on Monday.", "entities": [given]})
    [record], _ = annotated(source, model=int8_folder)
    [entity] = record["entities"]
    assert (entity["start"], entity["end"], entity["label"]) == (14, 18, "GPE")
    assert entity["type"] in entity["types"]


def test_each_row_of_a_table_of_mentions_keeps_its_cells(tmp_path, int8_folder):
    rows = ["text,mention,type,note", "Oslo or Lagos,Oslo,city,a", "Oslo or Lagos,Lagos,city,b"]
    (tmp_path / "in.csv").write_text("\n".join(rows))
    [record], _ = annotated(tmp_path / "in.csv", model=int8_folder)
    assert [entity.get("note", record["note"]) for entity in record["entities"]] == ["a", "b"]
    annotate(tmp_path / "in.csv", tmp_path / "out.csv", model=int8_folder)
    assert [row["note"] for row in read_csv(tmp_path / "out.csv")] == ["a", "b"]


def test_large_fields_make_small_chunks(tmp_path, int8_folder):
    source = jsonl(tmp_path, *[MESSI | {"page": {"html": "a" * 1_000_000}}] * 4)
    annotate(source, tmp_path / "out", model=int8_folder)
    assert len(list((tmp_path / "out").iterdir())) == 2


def test_a_text_a_line(tmp_path, ner):
    (tmp_path / "wiki_00").write_text("Oslo\n\nNokia")
    written, _ = annotated(tmp_path / "wiki_00", ner=ner, format="lines")
    assert [(r["line"], r["text"]) for r in written] == [(1, "Oslo"), (3, "Nokia")]


def test_given_spans_may_nest_split_tokens_and_lack_labels(tmp_path):
    text = "Oslo University hired AdaHegerberg ."
    spans = [{"start": 0, "end": 15, "label": "ORG"}, [0, 4, "GPE"], [25, 35]]
    records = [{"text": text, "spans": spans}, {"text": text, "ents": None}]
    written, _ = annotated(jsonl(tmp_path, *records))
    assert written[0]["spans"] == spans
    assert [(e["text"], e["label"]) for e in written[0]["entities"]] == [
        ("Oslo University", "ORG"),
        ("Oslo", "GPE"),
        ("Hegerberg", ""),
    ]
    assert written[1]["entities"] == []
    annotate(tmp_path / "in.jsonl", tmp_path / "out.spacy")
    doc, _ = load_docs(tmp_path / "out.spacy")
    assert [span._.fine_types for span in doc.spans["fet_entities"]] == [
        entity["types"] for entity in written[0]["entities"]
    ]


def test_a_span_that_is_repeated_for_each_type_is_one_entity(tmp_path, int8_folder):
    spans = [[0, 4, "/city"], [0, 4, "/capital"], [5, 10, "GPE"], [5, 10, "LOC"]]
    source = jsonl(tmp_path, {"text": "Oslo Lagos", "label": spans})
    [record], _ = annotated(source, model=int8_folder)
    assert [entity["label"] for entity in record["entities"]] == ["/city", "GPE", "LOC"]
    assert record["label"] == spans


def test_given_entities_gain_types_and_lose_nothing(tmp_path):
    source = jsonl(tmp_path, {"text": "Oslo", "entities": [{"start": 0, "end": 4, "kb": "Q585"}]})
    [record], _ = annotated(source)
    assert {"kb", "types"} <= set(record["entities"][0])
    with pytest.raises(FetError, match=r"line 1: .*--field"):
        annotate(tmp_path / "out.jsonl", tmp_path / "again.jsonl")
    annotate(tmp_path / "out.jsonl", tmp_path / "again.jsonl", field="second")
    assert read(tmp_path / "again.jsonl")[0]["entities"] == record["entities"]


@pytest.mark.parametrize("name", ["shards", "one.spacy"])
def test_docbins_out_and_in_again(tmp_path, ner, name):
    source = write_corpus(tmp_path / "in.jsonl", 12)
    expected, _ = annotated(source, ner=ner)
    annotate(source, tmp_path / name, ner=ner, chunk_size=5)
    assert [
        {"id": doc.user_data["id"], "text": doc.text, "entities": [*map(entity_record, doc.ents)]}
        for doc in load_docs(tmp_path / name)
    ] == expected
    annotate(tmp_path / name, tmp_path / "again.jsonl")
    assert read(tmp_path / "again.jsonl") == expected


def test_a_docbin_keeps_its_annotations_and_an_ner_replaces_its_entities(
    tmp_path, ner, int8_folder
):
    columns = {"tags": ["T1", "T2"], "morphs": ["A=B", ""], "ents": ["O", "B-OLD"]}
    doc = Doc(spacy.blank("en").vocab, ["Oslo", "froze"], [True, False], **columns)
    doc.spans["topics"] = [Span(doc, 0, 2, "weather", kb_id="Q1", span_id="first")]
    doc.cats = {"news": 1.0}
    DocBin(docs=[Doc(doc.vocab), doc]).to_disk(tmp_path / "in.spacy")
    # Unlike the ready model, this typer gives even a verb a type.
    annotate(tmp_path / "in.spacy", tmp_path / "kept.spacy", model=int8_folder)
    _, kept = load_docs(tmp_path / "kept.spacy")
    assert kept.to_json() == doc.to_json()
    assert kept.spans["topics"][0].id_ == "first"
    assert extensions.read(kept.ents[0]).scores
    annotate(tmp_path / "in.spacy", tmp_path / "new.spacy", ner=ner)
    assert [ent.text for ent in load_docs(tmp_path / "new.spacy")[1].ents] == ["Oslo"]


BAD_LINES = {
    b'{"text": "cut': "not valid JSON",
    b"[1]": "must be an object",
    b'{"id": "Oslo"}': '"text" is missing',
    b'{"text": 7}': "must be a string",
    b'{"text": "caf\xe9"}': "not UTF-8",
    b'{"text": "\\ud83d"}': "surrogate",
    b'{"text": "Oslo"}': "--ner",
    b'{"text": "Oslo", "spans": [[-1, -1]]}': "covers no words",
    b'{"text": "Oslo", "spans": [[0, 9]]}': "outside the text",
    b'{"text": "a Oslo", "spans": [{"start": 1, "end": 5, "text": "Oslo"}]}': "reads ' Osl'",
    b'{"text": "Oslo", "spans": ["Oslo"]}': "must be an object",
    b'{"text": "Oslo", "spans": [[0, 4]], "entities": []}': "--field",
    b'{"text": "%s", "spans": []}' % (b"a " * 500_001): "1,000,000 characters",
    b'{"text": "%s", "spans": []}' % (b"a" * 10_001): "without a space",
    b"[" * 100_000: "nested too deeply",
}


def test_bad_records_are_kept_aside_and_the_rest_go_on(tmp_path, int8_folder):
    good = json.dumps(MESSI).encode()
    (tmp_path / "in.jsonl").write_bytes(b"\n".join([good, *BAD_LINES, good]))
    written, rejected = annotated(tmp_path / "in.jsonl", model=int8_folder)
    assert len(written) == 2
    for number, (record, (line, cause)) in enumerate(zip(rejected, BAD_LINES.items(), strict=True)):
        assert (record["file"], record["line"]) == ("in.jsonl", number + 2)
        assert cause in record["cause"]
        assert record["record"].encode(errors="surrogateescape") == line


def test_an_overlong_line_spoils_only_itself(tmp_path, int8_folder):
    source = jsonl(tmp_path, MESSI, {"text": "a " * 5_000_000}, {}, MESSI)
    written, rejected = annotated(source, model=int8_folder)
    assert len(written) == 2
    assert [record["line"] for record in rejected] == [2, 3]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("in.txt", b"Oslo", {}, "not learnt to find.*--ner"),
        ("in.jsonl", b'{"text": "Oslo"}\n' * 500, {}, "line 1: .*--ner"),
        ("in.jsonl", b"\n", {}, "no records"),
        ("notes.md", b"Oslo, a city, is [cold](https://example.org).", {}, "--format text"),
        ("in.jsonl", '{"text": "Oslo"}'.encode("utf-16"), {}, "not UTF-8"),
        ("in.csv", b"a,b,c\n1,2,3", {}, "--text-field"),
        ("in.spacy", b"Oslo", {}, "not a DocBin"),
        ("in.spacy", DocBin(docs=[spacy.blank("en")("Oslo")]).to_bytes(), {}, "doc 1: .*--ner"),
        ("in.txt", b"Oslo", {"ner": "sl_core_news_lg"}, "python -m spacy download sl_core_news_lg"),
        ("in.txt", b"Oslo", {"ner": "no/such/folder"}, "neither"),
        ("in.txt", b"Oslo", {"n_process": 0}, "at least 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_leave_nothing_behind(tmp_path, int8_folder, name, content, options, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FetError, match=message):
        annotated(tmp_path / name, model=int8_folder, **options)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_the_vocab_does_not_grow_with_the_corpus(tmp_path, ner, monkeypatch):
    sizes = []
    annotate_chunk = annotator.Annotator.__call__

    def measured(self, chunk):
        result = annotate_chunk(self, chunk)
        sizes.append(len(self._nlp.vocab.strings))
        return result

    monkeypatch.setattr(annotator.Annotator, "__call__", measured)
    monkeypatch.setattr(annotator, "MAX_NEW_STRINGS", 2000)
    records = [{"text": f"Oslo w{i}" if i % 500 == 0 else f"w{i}"} for i in range(8000)]
    written, _ = annotated(jsonl(tmp_path, *records), ner=ner)
    assert max(sizes) < sizes[0] + 3000
    assert sum(len(record["entities"]) for record in written) == 16
