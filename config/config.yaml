# yaml-language-server: $schema=config.schema.json
# A value that is left out or commented out keeps its default, which is the paper's.
# README.md, beside this file, lists every key.

# The Wikipedias to train on, by code (`alcembed languages` lists them), or `all`.
languages: [mt]

# `latest` is looked up once and then kept; the target `refresh` looks again.
# A date, such as 2026-12-01, pins a monthly export. Each stays online for about three months.
dump: latest

models: [fasttext, glove]

# Whole articles or documents that are kept out of training, so that the report can test on new
# text. The paper keeps none out: set 0 to train on everything, as it does.
unseen:
  share: 0.02

fasttext:
  engine: native # `reference` runs the paper's own tool, for replication
  dim: 300 # a corpus of a million words or so is better served by 100
  window: 5
  negatives: 10
  epochs: 5 # a small corpus gains from 10 to 20

# fastText's own .bin model, for other tools to embed unseen words. It takes 2.4 GB or more.
fasttext_bin: false

glove:
  engine: native
  dim: 300
  window: 5
  x_max: 100 # 10 suits a small corpus
  alpha: 0.75
  iterations: 50

alc:
  window: 5 # use the same window in your analysis
  weighting: log

# Any of the settings above, or `min_count` and `tokenizer`, for one language.
overrides:
#  mt: {min_count: 5}
#  zh: {tokenizer: icu}
#  csb: {dump_files: [csbwiki.xml.bz2], tokenizer: whitespace}  # a Wikipedia outside the table

# Your own text. Set `languages: []` to train on it alone.
corpora:
#  congress: {language: en, files: [speeches.csv], text_column: text, min_count: 10}

# Wikimedia asks who is downloading, so give your e-mail address or web page as `contact`.
# A mirror is a faster source of the dumps. Checksums still come from Wikimedia.
download:
#  contact: you@example.org
#  mirror: https://mirror.accum.se/mirror/wikimedia.org

# Where large temporary files go; by default, under work/. On a cluster, all nodes must see it.
# scratch: $SCRATCH

# For `--profile slurm`. The partition's own limits are read from SLURM; set a cap only where
# your account's is lower.
cluster:
  account:
  partition:
  max_threads: 32
  max_memory_mb:
  max_minutes:
