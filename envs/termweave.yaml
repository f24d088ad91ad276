# For `snakemake --sdm conda`. Snakemake lends each script its own search path,
# so termweave itself comes from where Snakemake is installed.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - babel==2.19.0
      - fasttext-community==0.11.9
      - ipadic==1.0.0
      - jinja2==3.1.6
      - marisa-trie==1.4.2
      - mecab-python3==1.0.12
      - numpy==2.4.6
      - openpyxl==3.1.5
      - opus-fast-mosestokenizer==0.0.8.11
      - pandas==3.1.2
      - platformdirs==4.16.0
      - polib==1.2.0
      - protobuf==7.37.1
      - pydantic==2.14.4
      - pymorphy3==2.0.6
      - pyyaml==6.0.5
      - rapidfuzz==4.0.1
      - regex==2026.12.32
      - sacrebleu==2.6.0
      - sacremoses==0.2.0
      - safetensors==0.8.0
      - scipy==1.17.1
      - sentencepiece==0.2.3
      - simplemma==2.0.0
      - snakemake==9.27.2
      - tensorboard==2.22.0
      - torch==2.13.0
      - tqdm==4.70.2
      - transformers==5.27.1
