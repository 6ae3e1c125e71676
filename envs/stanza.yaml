# Fetching Stanza's model and tokenising with it. It stands apart because PyTorch is large.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy>=2.0
  - pydantic>=2.12
  - pyicu>=2.15
  - pytorch-cpu
  - rich>=13
  - stanza>=1.9
  - typer>=0.19
  - xopen>=2.0
  - pip
  - pip:
      - opencc>=1.1.9
