# The corpus of docs-enja.yaml, with every size chosen for the machine that runs it.
name: docs-enja-defaults
directions: [en-ja]

corpus:
  train: resources/docs-enja/train.tsv.gz
  dev: resources/docs-enja/dev.tsv
  test: resources/docs-enja/test.tsv

terms:
  lists: resources/docs-enja/{split}.dic.{lang}
