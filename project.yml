title: spacy_smartsub
description: >
  Builds and measures the default pipeline. Run it as `spacy project run NAME . --vars.NAME VALUE`.
  Without the `.`, or with a mistyped name, Weasel ignores the variable.

vars:
  # A folder that holds pasbio, ud-ewt, propbank-ewt, propbank-frames and sst2. Empty: fetch them.
  data: ""
  work: work
  gpu_id: -1
  config: srl
  steps: 4400
  # The pipeline that `reproduce` explains, and its sizes in sentences.
  model: biomedical
  precision: float32
  honesty: 400
  removal: 100
  subsample: 100
  lime_samples: 1000
  # The TaSc study. A limit of 0 uses all of SST-2.
  tasc_encoders: lstm,gru,cnn,mlp,transformer
  tasc_epochs: 6
  tasc_transformer_epochs: 2
  tasc_lstm_seeds: 3
  tasc_sentences: 200
  tasc_limit: 0
  tasc_initial_score: 1.0

workflows:
  all: [fetch, convert, train, candidates, evaluate, package]
  quickstart: [sample-fetch, sample-convert, sample-train, sample-candidates, sample-evaluate, sample-package]
  reproduce: [fetch, split-pasbio, substitution-study]
  tasc: [fetch, tasc-study]

commands:
  - name: fetch
    help: Fetch the corpora by commit, or copy them from `data`, and verify them.
    script:
      - python -m spacy_smartsub fetch assets/sources.json "${vars.work}/data" "--local=${vars.data}"

  - name: convert
    help: Write the training, dev and test sets, and a list of what was dropped.
    script:
      - python -m spacy_smartsub prepare "${vars.work}/data" "${vars.work}/corpus"

  - name: train
    help: Train srl with configs/${vars.config}.cfg.
    script:
      - >-
        python -m spacy train configs/${vars.config}.cfg --output "${vars.work}/training"
        --paths.train "${vars.work}/corpus/train" --paths.dev "${vars.work}/corpus/dev"
        --paths.aliases "${vars.work}/corpus/aliases.json" --gpu-id ${vars.gpu_id}
        --training.max_steps ${vars.steps} --training.optimizer.learn_rate.total_steps ${vars.steps}

  - name: candidates
    help: Build the table of substitutes with the trained encoder, and add the explainer.
    script:
      - >-
        python -m spacy_smartsub candidates "${vars.work}/corpus/train/ewt.spacy" --min-count 2
        --model "${vars.work}/training/model-last" --pipeline "${vars.work}/pipeline"
        --gpu-id ${vars.gpu_id}

  - name: evaluate
    help: Score the pipeline on both test sets, and on paraphrases of training sentences.
    script:
      - python -m spacy_smartsub evaluate "${vars.work}/corpus/test/ewt.spacy" --model "${vars.work}/pipeline" --domain general --output "${vars.work}/metrics/ewt.json"
      - python -m spacy_smartsub evaluate "${vars.work}/corpus/test/pasbio.spacy" --model "${vars.work}/pipeline" --output "${vars.work}/metrics/pasbio.json"
      - python -m spacy_smartsub evaluate "${vars.work}/corpus/paraphrases/pasbio.spacy" --model "${vars.work}/pipeline" --output "${vars.work}/metrics/paraphrases.json"

  - name: package
    help: Make the pipeline a wheel that works offline.
    script:
      - python -m spacy package "${vars.work}/pipeline" "${vars.work}" --name smartsub --version 0.1.0 --build wheel --force

  - name: pack
    help: Replace this package's default weights with the trained pipeline's.
    script:
      - python -m spacy_smartsub pack "${vars.work}/pipeline" --output spacy_smartsub/pretrained/weights

  - name: sample-fetch
    help: Copy and verify the sample.
    script:
      - python -m spacy_smartsub fetch assets/sample.json "${vars.work}" --local assets

  - name: sample-convert
    help: Check the sample, and convert it.
    script:
      - python -m spacy_smartsub check "${vars.work}/sample/train.jsonl" "${vars.work}/sample/test.jsonl"
      - python -m spacy_smartsub convert "${vars.work}/sample/train.jsonl" "${vars.work}/quickstart/train.spacy"
      - python -m spacy_smartsub convert "${vars.work}/sample/dev.jsonl" "${vars.work}/quickstart/dev.spacy"

  - name: sample-train
    help: Fine-tune the default pipeline on the sample, which has a new role.
    script:
      - >-
        python -m spacy train configs/finetune.cfg --output "${vars.work}/quickstart/training"
        --paths.train "${vars.work}/quickstart/train.spacy" --paths.dev "${vars.work}/quickstart/dev.spacy"
        --gpu-id ${vars.gpu_id}

  - name: sample-candidates
    help: Rebuild the table of substitutes with the tuned encoder.
    script:
      - >-
        python -m spacy_smartsub candidates "${vars.work}/quickstart/train.spacy"
        --model "${vars.work}/quickstart/training/model-last" --pipeline "${vars.work}/quickstart/pipeline"

  - name: sample-evaluate
    help: Score the tuned pipeline.
    script:
      - python -m spacy_smartsub evaluate "${vars.work}/sample/test.jsonl" --model "${vars.work}/quickstart/pipeline" --output "${vars.work}/quickstart/metrics.json"

  - name: sample-package
    help: Make the tuned pipeline a wheel.
    script:
      - python -m spacy package "${vars.work}/quickstart/pipeline" "${vars.work}/quickstart" --name smartsub_sample --version 0.1.0 --build wheel --force

  - name: split-pasbio
    help: Split PASBio+ by paraphrase family.
    script:
      - python -m spacy_smartsub convert "${vars.work}/data/pasbio" "${vars.work}/pasbio" --from pasbio --split

  - name: substitution-study
    help: Compare the explanation methods on the PASBio+ test families.
    script:
      - >-
        python -m spacy_smartsub reproduce "${vars.work}/pasbio/test.spacy" "${vars.work}/reproduce"
        --model "${vars.model}" --precision ${vars.precision} --honesty ${vars.honesty}
        --removal ${vars.removal} --subsample ${vars.subsample} --lime-samples ${vars.lime_samples}
        --gpu-id ${vars.gpu_id}

  - name: tasc-study
    help: Train attention classifiers on SST-2, with and without TaSc, and compare their rankings.
    script:
      - >-
        python -m spacy_smartsub tasc "${vars.work}/data/sst2" "${vars.work}/tasc"
        --encoders ${vars.tasc_encoders} --epochs ${vars.tasc_epochs}
        --transformer-epochs ${vars.tasc_transformer_epochs} --lstm-seeds ${vars.tasc_lstm_seeds}
        --sentences ${vars.tasc_sentences} --limit ${vars.tasc_limit}
        --initial-score ${vars.tasc_initial_score}
