# Kondo and Komachi (2022) on ASPEC-JE, for a GPU cluster: see docs/cluster.md.
# "ours" marks a value that neither the paper nor the work it builds on gives.
name: aspec
directions: [en-ja, ja-en]

corpus:
  aspec: resources/ASPEC-JE

filter:
  best: 2000000 # fastText still learns from all three million
  max_words: 100 # ours

terms:
  lists: resources/ASPEC-JE/{split}/{split}.dic.{lang}

text:
  width: full
  placeholders: false
  # The paper uses NEologd, which no package registry has. Build it, and name its folder:
  # mecab_dictionary: resources/mecab-ipadic-neologd

subwords:
  size: 4000

fasttext: {dimension: 100, epochs: 5, min_count: 5, buckets: 2000000} # ours: fastText's defaults

leca:
  ensemble: 5
  copy_hints: false
  aligned_terms: false
  shape: {width: 1024, heads: 16, feed_forward: 4096, encoder_layers: 6, decoder_layers: 6}
  terms:
    method: words
    without_terms: 0.4
    max_terms: 14 # ours: LeCA's authors draw up to 4, but ASPEC's lists are longer
  training:
    optimiser: adam
    learning_rate: 0.001
    schedule: inverse-sqrt
    dropout: 0.3
    weight_decay: 0
    label_smoothing: 0.1
    batch_tokens: 4000
    update_tokens: 512000
    warmup: 4000 # ours
    updates: 20000 # ours: at most, since training stops on dev
    validate_every: 200 # ours
    patience: 10 # ours

distil:
  beam: 5 # ours
  shards: 16

mslevt:
  regimes: [dist+org, org, dist-then-org]
  start: terms
  # ours: Transformer base
  shape: {width: 512, heads: 8, feed_forward: 2048, encoder_layers: 6, decoder_layers: 6}
  distilled_share: 0.25 # ours: we read the paper's "ten steps" as ten of these forty epochs
  training: # ours, all of it
    optimiser: adam
    learning_rate: 0.0005
    schedule: inverse-sqrt
    warmup: 4000
    dropout: 0.3
    weight_decay: 0
    label_smoothing: 0.1
    batch_tokens: 4000
    update_tokens: 64000
    epochs: 40
    validate_every: 1000
    patience: 10

decoding:
  beam: 5
  length_reward: 0
  repeat_cost: 0
  match: wat
  ordering: greedy
  rounds: 10

systems:
  - leca
  - leca_beam30
  - leca_ensemble
  - mslevt
  - mslevt_org
  - mslevt_dist-then-org
  - leca+mslevt
  - leca+mslevt_org
  - leca+mslevt_dist-then-org
  - leca+mslevt_ensemble
  - leca+search # beyond the paper
  - leca+search_ensemble # beyond the paper
