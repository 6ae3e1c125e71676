# GloVe's `reference` engine. glove-python-binary has no build for a newer Python.
channels:
  - conda-forge
dependencies:
  - python=3.8
  - numpy
  - scipy
  - pip
  - pip:
      - glove-python-binary==0.2.0
