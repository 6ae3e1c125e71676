# The GloVe engine of text2vec, as a peer in the benchmark.
channels:
  - conda-forge
dependencies:
  - r-rsparse
