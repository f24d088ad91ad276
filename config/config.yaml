# The demo: English to Japanese on software strings, in ten minutes on two cores.
# docs/config.md lists every setting.
name: demo
directions: [en-ja]

corpus:
  # Only their gettext catalogues are read: nothing is installed or run.
  wheels:
    - django==5.2.20
    - gramps==6.0.8
    - horizon==27.0.0
    - indico==3.3.14
    - jupyterlab-language-pack-ja-JP==4.5.post3
    - mercurial==7.2.6
    - pretix==2026.10.1
    - sphinx==9.0.4
    - spyder==6.1.8
    - Trac==1.6
    - weblate==2026.10.1
  hold_out: {pairs: 500, min_words: 5}

filter: {max_words: 40, max_characters: 400}

leca:
  shape: {width: 128, heads: 4, feed_forward: 512, encoder_layers: 3, decoder_layers: 2}
  training: {updates: 3600, validate_every: 400}

distil:
  sentences: 6000
  shards: 2

mslevt:
  regimes: [dist+org]
  training: {updates: 200, warmup: 20, validate_every: 50}
