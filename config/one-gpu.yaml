# The paper's method, scaled down so that one GPU trains it in about ten minutes.
# docs/results.md has its scores. Put your own corpus in the place of this one.
name: one-gpu
directions: [en-ja]

corpus:
  train: resources/docs-enja/train.tsv.gz
  dev: resources/docs-enja/dev.tsv
  test: resources/docs-enja/test.tsv

terms:
  lists: resources/docs-enja/{split}.dic.{lang}

fasttext:
  dimension: 100

leca:
  # Neither of these is in the paper.
  copy_hints: false
  aligned_terms: false
  shape: {width: 512, heads: 8, feed_forward: 2048, encoder_layers: 4, decoder_layers: 4}
  terms: {method: words, without_terms: 0.4, max_terms: 8}
  training: &training
    optimiser: adam
    schedule: inverse-sqrt
    learning_rate: 0.001
    warmup: 400
    dropout: 0.1
    weight_decay: 0
    batch_tokens: 12000
    updates: 3500

distil:
  beam: 2
  shards: 8

mslevt:
  regimes: [dist+org, org, dist-then-org]
  start: terms
  distilled_share: 0.25
  shape: {width: 384, heads: 6, feed_forward: 1536, encoder_layers: 3, decoder_layers: 4}
  training:
    <<: *training
    batch_tokens: 8000
    updates: 3000

decoding:
  ordering: greedy
  length_reward: 0
  repeat_cost: 0

splits: [test]
systems:
  - leca
  - mslevt
  - mslevt_org
  - mslevt_dist-then-org
  - leca+mslevt
  - leca+mslevt_org
  - leca+mslevt_dist-then-org
  - leca+search
  - leca+paste
