title: spacy_smartsub
description: >
  Builds and measures the default pipeline. Run it as `spacy project run NAME . --vars.NAME VALUE`.
  Without the `.`, or with a mistyped name, Weasel ignores the variable.

vars:
  # A folder that holds the corpora of assets/sources.json. Empty: fetch them.
  data: ""
  work: work
  gpu_id: -1
  config: srl
  steps: 4400
  # For a trial of the recipe: the most documents of each corpus, and a factor on each stage's words.
  limit: 0
  scale: 1.0
  # Stands around each path. On Windows, where it would stay in the path, set it to "".
  quote: '\"'
  # The pipeline that `reproduce` explains, and its sizes in sentences.
  model: biomedical
  precision: float32
  honesty: 400
  removal: 100
  subsample: 100
  lime_samples: 1000
  # Sentences of CRAFT's test articles for `fluent-edits`.
  edits: 100
  planted: 20
  max_words: 20
  # The TaSc study. A limit of 0 uses all of SST-2.
  tasc_encoders: lstm,gru,cnn,mlp,transformer
  tasc_epochs: 6
  tasc_transformer_epochs: 2
  tasc_lstm_seeds: 3
  tasc_sentences: 200
  tasc_limit: 0
  tasc_initial_score: 1.0

workflows:
  all: [fetch, convert, train, first, lexicon, label-1, second, label-2, third, label-3, accurate, label-4, distilled, label-events, events, accurate-events, ship, effects, evaluate, package]
  # The last stages alone: the package's own two models stand in for the earlier ones.
  rebuild: [fetch, convert, label-events, events, accurate-events, ship, effects]
  faithfulness: [fetch, fluent-edits]
  quickstart: [sample-fetch, sample-convert, sample-train, sample-candidates, sample-evaluate, sample-package]
  reproduce: [fetch, split-pasbio, substitution-study]
  tasc: [fetch, tasc-study]

commands:
  - name: fetch
    help: Fetch the corpora by commit, or copy them from `data`, and verify them.
    script:
      - python -m spacy_smartsub fetch assets/sources.json ${vars.quote}${vars.work}/data${vars.quote} ${vars.quote}--local=${vars.data}${vars.quote}

  - name: convert
    help: Write the training, dev and test sets, and a list of what was dropped.
    script:
      - python -m spacy_smartsub prepare ${vars.quote}${vars.work}/data${vars.quote} ${vars.quote}${vars.work}/corpus${vars.quote} --limit ${vars.limit}

  - name: train
    help: Train srl on the gold corpora with configs/${vars.config}.cfg.
    script:
      - >-
        python -m spacy train configs/${vars.config}.cfg --output ${vars.quote}${vars.work}/training${vars.quote}
        --paths.train ${vars.quote}${vars.work}/corpus/train${vars.quote} --paths.dev ${vars.quote}${vars.work}/corpus/dev${vars.quote}
        --paths.aliases ${vars.quote}${vars.work}/corpus/aliases.json${vars.quote} --gpu-id ${vars.gpu_id}
        --training.max_steps ${vars.steps} --training.optimizer.learn_rate.total_steps ${vars.steps}

  - name: first
    help: Pack the trained model as the first one, which later stages start from.
    script:
      - python -m spacy_smartsub build first --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale}

  - name: lexicon
    help: Train the sentence splitter, and tabulate what each role is for.
    script:
      - python -m spacy_smartsub build splitter --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale}
      - python -m spacy_smartsub build roles --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale}

  - name: label-1
    help: Label CRAFT and GENIA with the first model, within their trees.
    script:
      - python -m spacy_smartsub build label-1 --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale} --gpu-id ${vars.gpu_id}

  - name: second
    help: Train the first model further, on the labelled trees and the gold corpora.
    script:
      - python -m spacy_smartsub build second --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale} --gpu-id ${vars.gpu_id}

  - name: label-2
    help: Label the trees again, with the second model.
    script:
      - python -m spacy_smartsub build label-2 --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale} --gpu-id ${vars.gpu_id}

  - name: third
    help: Train the second model on its own labels and the gold corpora.
    script:
      - python -m spacy_smartsub build third --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale} --gpu-id ${vars.gpu_id}

  - name: label-3
    help: Label more of the trees, with the third model.
    script:
      - python -m spacy_smartsub build label-3 --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale} --gpu-id ${vars.gpu_id}

  - name: accurate
    help: Train adapters for roberta-base on those labels and the gold corpora.
    script:
      - python -m spacy_smartsub build accurate --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale} --gpu-id ${vars.gpu_id}

  - name: label-4
    help: Label the trees again, with the accurate model.
    script:
      - python -m spacy_smartsub build label-4 --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale} --gpu-id ${vars.gpu_id}

  - name: distilled
    help: Train the third model on the accurate one's labels and probabilities.
    script:
      - python -m spacy_smartsub build distilled --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale} --gpu-id ${vars.gpu_id}

  - name: label-events
    help: Turn people's events into frames with the accurate model, and give all corpora statuses.
    script:
      - python -m spacy_smartsub build label-events --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale} --gpu-id ${vars.gpu_id}

  - name: events
    help: Train the distilled model on the events. It becomes the default.
    script:
      - python -m spacy_smartsub build events --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale} --gpu-id ${vars.gpu_id}

  - name: accurate-events
    help: Train the accurate model on the events.
    script:
      - python -m spacy_smartsub build accurate-events --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale} --gpu-id ${vars.gpu_id}

  - name: ship
    help: Build the candidate table, and write work/weights for the package and work/pipeline to use.
    script:
      - python -m spacy_smartsub build ship --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale}

  - name: effects
    help: Learn the signs of words and the judge of claims, from the frames of the shipped model.
    script:
      - python -m spacy_smartsub build effects --work ${vars.quote}${vars.work}${vars.quote} --scale ${vars.scale}

  - name: candidates
    help: Build the table of substitutes with the trained encoder, and add the explainer.
    script:
      - >-
        python -m spacy_smartsub candidates ${vars.quote}${vars.work}/corpus/train/ewt.spacy${vars.quote} --min-count 2
        --model ${vars.quote}${vars.work}/training/model-last${vars.quote} --pipeline ${vars.quote}${vars.work}/pipeline${vars.quote}
        --gpu-id ${vars.gpu_id}

  - name: evaluate
    help: Score the pipeline on each test set, and on paraphrases of training sentences.
    script:
      - python -m spacy_smartsub evaluate ${vars.quote}${vars.work}/corpus/test/ewt.spacy${vars.quote} --model ${vars.quote}${vars.work}/pipeline${vars.quote} --domain general --output ${vars.quote}${vars.work}/metrics/ewt.json${vars.quote}
      - python -m spacy_smartsub evaluate ${vars.quote}${vars.work}/corpus/test/pasbio.spacy${vars.quote} --model ${vars.quote}${vars.work}/pipeline${vars.quote} --output ${vars.quote}${vars.work}/metrics/pasbio.json${vars.quote}
      - python -m spacy_smartsub evaluate ${vars.quote}${vars.work}/corpus/paraphrases/pasbio.spacy${vars.quote} --model ${vars.quote}${vars.work}/pipeline${vars.quote} --output ${vars.quote}${vars.work}/metrics/paraphrases.json${vars.quote}
      - python -m spacy_smartsub evaluate ${vars.quote}${vars.work}/data/craft${vars.quote} --model ${vars.quote}${vars.work}/pipeline${vars.quote} --domain general --output ${vars.quote}${vars.work}/metrics/craft.json${vars.quote}
      - python -m spacy_smartsub evaluate ${vars.quote}${vars.work}/data/bio-amr/alignment-release-test-bio.txt${vars.quote} --model ${vars.quote}${vars.work}/pipeline${vars.quote} --domain general --output ${vars.quote}${vars.work}/metrics/bio-amr.json${vars.quote}
      - python -m spacy_smartsub evaluate ${vars.quote}${vars.work}/data/bionlp${vars.quote} --model ${vars.quote}${vars.work}/pipeline${vars.quote} --output ${vars.quote}${vars.work}/metrics/events.json${vars.quote}
      - python -m spacy_smartsub evaluate ${vars.quote}${vars.work}/data/evidence-inference${vars.quote} --model ${vars.quote}${vars.work}/pipeline${vars.quote} --output ${vars.quote}${vars.work}/metrics/trials.json${vars.quote}

  - name: package
    help: Make the pipeline a wheel that works offline.
    script:
      - python -m spacy package ${vars.quote}${vars.work}/pipeline${vars.quote} ${vars.quote}${vars.work}${vars.quote} --name smartsub --version 0.1.0 --build wheel --force

  - name: pack
    help: Replace this package's default weights with the trained pipeline's.
    script:
      - python -m spacy_smartsub pack ${vars.quote}${vars.work}/pipeline${vars.quote} --output spacy_smartsub/pretrained/weights

  - name: sample-fetch
    help: Copy and verify the sample.
    script:
      - python -m spacy_smartsub fetch assets/sample.json ${vars.quote}${vars.work}${vars.quote} --local assets

  - name: sample-convert
    help: Check the sample, and convert it.
    script:
      - python -m spacy_smartsub check ${vars.quote}${vars.work}/sample/train.jsonl${vars.quote} ${vars.quote}${vars.work}/sample/test.jsonl${vars.quote}
      - python -m spacy_smartsub convert ${vars.quote}${vars.work}/sample/train.jsonl${vars.quote} ${vars.quote}${vars.work}/quickstart/train.spacy${vars.quote}
      - python -m spacy_smartsub convert ${vars.quote}${vars.work}/sample/dev.jsonl${vars.quote} ${vars.quote}${vars.work}/quickstart/dev.spacy${vars.quote}

  - name: sample-train
    help: Fine-tune the default pipeline on the sample, which has a new role.
    script:
      - >-
        python -m spacy train configs/finetune.cfg --output ${vars.quote}${vars.work}/quickstart/training${vars.quote}
        --paths.train ${vars.quote}${vars.work}/quickstart/train.spacy${vars.quote} --paths.dev ${vars.quote}${vars.work}/quickstart/dev.spacy${vars.quote}
        --gpu-id ${vars.gpu_id}

  - name: sample-candidates
    help: Rebuild the table of substitutes with the tuned encoder.
    script:
      - >-
        python -m spacy_smartsub candidates ${vars.quote}${vars.work}/quickstart/train.spacy${vars.quote}
        --model ${vars.quote}${vars.work}/quickstart/training/model-last${vars.quote} --pipeline ${vars.quote}${vars.work}/quickstart/pipeline${vars.quote}

  - name: sample-evaluate
    help: Score the tuned pipeline.
    script:
      - python -m spacy_smartsub evaluate ${vars.quote}${vars.work}/sample/test.jsonl${vars.quote} --model ${vars.quote}${vars.work}/quickstart/pipeline${vars.quote} --output ${vars.quote}${vars.work}/quickstart/metrics.json${vars.quote}

  - name: sample-package
    help: Make the tuned pipeline a wheel.
    script:
      - python -m spacy package ${vars.quote}${vars.work}/quickstart/pipeline${vars.quote} ${vars.quote}${vars.work}/quickstart${vars.quote} --name smartsub_sample --version 0.1.0 --build wheel --force

  - name: split-pasbio
    help: Split PASBio+ by paraphrase family.
    script:
      - python -m spacy_smartsub convert ${vars.quote}${vars.work}/data/pasbio${vars.quote} ${vars.quote}${vars.work}/pasbio${vars.quote} --from pasbio --split

  - name: substitution-study
    help: Compare the explanation methods on the PASBio+ test families.
    script:
      - >-
        python -m spacy_smartsub reproduce ${vars.quote}${vars.work}/pasbio/test.spacy${vars.quote} ${vars.quote}${vars.work}/reproduce${vars.quote}
        --model ${vars.quote}${vars.model}${vars.quote} --precision ${vars.precision} --honesty ${vars.honesty}
        --removal ${vars.removal} --subsample ${vars.subsample} --lime-samples ${vars.lime_samples}
        --gpu-id ${vars.gpu_id}

  - name: fluent-edits
    help: Compare the explanation methods under fluent edits and planted shortcuts, on CRAFT's test articles.
    script:
      - >-
        python -m spacy_smartsub evaluate ${vars.quote}${vars.work}/data/craft${vars.quote} --no-accuracy
        --max-words ${vars.max_words} --model general --sentences 0 --removal-sentences 0
        --edit-sentences ${vars.edits} --method smart
        --cache ${vars.quote}${vars.work}/cache${vars.quote} --output ${vars.quote}${vars.work}/stability.json${vars.quote}
      - >-
        python -m spacy_smartsub evaluate ${vars.quote}${vars.work}/data/craft${vars.quote} --no-accuracy --no-stability
        --max-words ${vars.max_words} --model general --sentences 0 --removal-sentences 0
        --edit-sentences ${vars.edits} --planted-sentences ${vars.planted}
        --method smart --method mask --method delete --method shap --method lime:300
        --cache ${vars.quote}${vars.work}/cache${vars.quote} --output ${vars.quote}${vars.work}/faithfulness.json${vars.quote}

  - name: tasc-study
    help: Train attention classifiers on SST-2, with and without TaSc, and compare their rankings.
    script:
      - >-
        python -m spacy_smartsub tasc ${vars.quote}${vars.work}/data/sst2${vars.quote} ${vars.quote}${vars.work}/tasc${vars.quote}
        --encoders ${vars.tasc_encoders} --epochs ${vars.tasc_epochs}
        --transformer-epochs ${vars.tasc_transformer_epochs} --lstm-seeds ${vars.tasc_lstm_seeds}
        --sentences ${vars.tasc_sentences} --limit ${vars.tasc_limit}
        --initial-score ${vars.tasc_initial_score}
