title: Fine-grained entity typing
description: >-
  Train and evaluate a typer on the demo corpus or a public one. Variables follow the project's
  folder, as in `spacy project run train . --vars.dataset figer`. See docs/training.md.

vars:
  # demo, ontonotes, ontonotes-augmented, figer, knet, bbn or fewnerd
  dataset: demo
  # The corpus's folder, or the one above it
  assets: assets
  # A file in project/configs: recommended, accurate or paper
  config: recommended
  # A Hugging Face name or a folder, in place of the config's encoder
  encoder: ""
  # Other config values, as in "recipe.epochs=3 system.seed=1"
  overrides: ""
  gpu_id: -1
  # BBN's test.json, as news text for the benchmark
  news: assets/bbn/test.json
  # The interpreter of an install without torch, in which the benchmark starts its new process
  light_python: ""
  # How many processes the result tables use
  jobs: 1
  # For the ready model: where its stages keep their results, WordNet's database, and spaCy's NER
  work: training/ready
  wordnet: /usr/share/wordnet
  ner: en_core_web_sm
  # The packaged pipeline's version
  version: 0.1.0

directories: [assets]

workflows:
  train: [convert, fit, evaluate]
  benchmark: [time-prediction, time-training, time-commands]
  ready: [ready-labels, ready-data, ready-weights, ready-scores]

commands:
  - name: convert
    help: Fetch the corpus if it is missing, and convert its splits
    # Only the script knows which files it reads. The same files give the same shards, so the
    # later steps are still skipped.
    no_skip: true
    script:
      - python -m project.convert ${vars.dataset} "${vars.assets}"

  - name: fit
    help: Train a pipeline on the converted corpus
    script:
      - >-
        python -m project.train project/configs/${vars.config}.cfg corpus/${vars.dataset}
        training/${vars.dataset} --gpu-id ${vars.gpu_id} --encoder "${vars.encoder}"
        --overrides '${vars.overrides}'
    deps:
      - project/configs/${vars.config}.cfg
      - corpus/${vars.dataset}
    outputs:
      - training/${vars.dataset}/model-best

  - name: evaluate
    help: Score the trained pipeline on the dev and test splits
    script:
      - >-
        python -m project.evaluate training/${vars.dataset}/model-best corpus/${vars.dataset}
        metrics/${vars.dataset}.json --gpu-id ${vars.gpu_id}
    deps:
      - training/${vars.dataset}/model-best
      - corpus/${vars.dataset}
    outputs:
      - metrics/${vars.dataset}.json

  - name: package
    help: Build a wheel of the trained pipeline
    script:
      - >-
        python -m project.package training/${vars.dataset}/model-best packages
        fet_${vars.dataset} ${vars.version}
    deps:
      - training/${vars.dataset}/model-best

  - name: samples
    help: Tabulate the paper's recipe on samples of FIGER and OntoNotes
    script:
      - >-
        python -m project.results.samples "${vars.assets}" --jobs ${vars.jobs}
        --gpu-id ${vars.gpu_id} --encoder "${vars.encoder}" --overrides '${vars.overrides}'

  - name: ablations
    help: Tabulate the paper's ablations on a subset of Few-NERD
    script:
      - >-
        python -m project.results.ablations "${vars.assets}" --jobs ${vars.jobs}
        --gpu-id ${vars.gpu_id} --encoder "${vars.encoder}" --overrides '${vars.overrides}'

  - name: by-name
    help: Tabulate the ready model with types by name on CrossNER, Few-NERD, FIGER and Ultra-Fine
    script:
      - python -m project.results.by_name "${vars.assets}"

  - name: own-types
    help: Tabulate adapt and spancat on CrossNER
    script:
      - >-
        python -m project.results.own_types "${vars.assets}" --jobs ${vars.jobs}
        --gpu-id ${vars.gpu_id}

  - name: noisy-samples
    help: Tabulate adapt on samples of FIGER and OntoNotes
    script:
      - >-
        python -m project.results.noisy_samples "${vars.assets}" --jobs ${vars.jobs}
        --gpu-id ${vars.gpu_id} --encoder "${vars.encoder}"

  - name: documents
    help: Tabulate how well the mentions of one entity agree, on Re-DocRED and BBN
    script:
      - >-
        python -m project.results.documents "${vars.assets}/redocred/dev.json.gz" "${vars.news}"
        --ner "${vars.ner}"

  - name: fewnerd-thirds
    help: Make the two thirds of Few-NERD's official dev split on which we report
    script:
      - python -m project.fewnerd_thirds "${vars.assets}"

  - name: time-prediction
    help: Tabulate the ready model's speed against spancat, en_core_web_sm and GLiNER
    script:
      - >-
        python -m project.benchmarks.speed "${vars.news}" --gpu-id ${vars.gpu_id}
        --light-python "${vars.light_python}" --ner "${vars.ner}"

  - name: time-training
    help: Tabulate the speed of training against spancat, on Few-NERD
    script:
      - python -m project.convert fewnerd "${vars.assets}"
      - python -m project.benchmarks.training corpus/fewnerd --gpu-id ${vars.gpu_id}

  - name: time-commands
    help: Tabulate every command's time and memory on a small and a large input
    script:
      - python -m project.benchmarks.commands "${vars.assets}" "${vars.news}"

  - name: ready-labels
    help: Take the earlier ready models from git, and let a larger NER mark unlabelled names
    script:
      - python -m project.ready.previous "${vars.work}"
      - python -m project.ready.teacher.ner "${vars.assets}" "${vars.work}"

  - name: ready-data
    help: Gather the ready model's passages, its table of known names and its names of types
    script:
      - >-
        python -m project.ready.prepare "${vars.assets}" "${vars.work}"
        --wordnet "${vars.wordnet}" --ner "${vars.ner}"

  - name: ready-weights
    help: Narrow and train the ready model, and put its int8 form into the package
    script:
      - python -m project.ready.narrow "${vars.work}"
      - python -m project.ready.train "${vars.work}"
      - python -m project.ready.names "${vars.work}"
      - python -m project.ready.ship "${vars.assets}" "${vars.work}"

  - name: ready-scores
    help: Measure the figures of the ready model's card
    script:
      - python -m project.ready.measure "${vars.assets}" --ner "${vars.ner}"
