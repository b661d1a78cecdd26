title: Fine-grained entity typing
description: >-
  Train and evaluate a typer on the demo corpus or a public one. Variables follow the project's
  folder, as in `spacy project run train . --vars.dataset figer`. See docs/training.md.

vars:
  # demo, ontonotes, ontonotes-augmented, figer, knet, bbn or fewnerd
  dataset: demo
  # The corpus's folder, or the one above it
  assets: assets
  # A file in project/configs: recommended or paper
  config: recommended
  # A Hugging Face name or a folder, in place of the config's encoder
  encoder: ""
  # Other config values, as in "recipe.epochs=3 system.seed=1"
  overrides: ""
  gpu_id: -1
  # How many of a result table's runs go at once
  jobs: 1
  # The packaged pipeline's version
  version: 0.1.0

directories: [assets]

workflows:
  train: [convert, fit, evaluate]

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
