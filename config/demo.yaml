# yaml-language-server: $schema=config.schema.json
# The demo: about a hundred articles of English Wikipedia, with settings that suit so little text.
languages: [en]
overrides:
  en: {dump_files: [enwiki-sample.xml.bz2]}

min_count: 10
fasttext: {dim: 100, epochs: 30, subsample: 0.001, min_ngram: 5, buckets: 200000}
glove: {dim: 100, x_max: 10}
