# Every stage but those of the other two files. alcembed itself is lent by the install that runs
# Snakemake, so that an upgrade needs no new environment.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - fasttext=0.9
  - formulaic>=1.1
  - httpx>=0.27
  - jinja2>=3.1
  - matplotlib-base>=3.11
  - natsort>=8
  - numba<0.69,>=0.68
  - numpy>=2.0
  - pandas>=2.2
  - platformdirs>=4
  - pyarrow>=17
  - pydantic>=2.12
  - pyicu>=2.15
  - rdata>=1.0
  - regex>=2024.11
  - rich>=13
  - ruamel.yaml>=0.18
  - scipy>=1.15
  - tenacity>=9
  - threadpoolctl>=3.5
  - typer>=0.19
  - xlsxwriter>=3.2
  - xopen>=2.0
  - pip
  - pip:
      - indexed-bzip2>=2.1
      - ipadic>=1.0
      - mecab-python3>=1.0.10
      - opencc>=1.1.9
      - pypdfium2>=5
      - pyreadstat>=1.3
      - python-calamine>=0.12
      - python-docx>=1.2
      - stopwordsiso>=0.7
