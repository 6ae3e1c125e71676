"""The works that a paper should cite, as BibTeX's fields."""

from collections.abc import Iterable

from alcembed.runtime.files import Record

_ALWAYS = ("alcembed", "khodak", "rodriguez", "wirsching")
_WORKS: dict[str, Record] = {
    "alcembed": {
        "author": ["The alcembed developers"],
        "year": 2027,
        "title": "alcembed: Word Vectors and à la Carte Embeddings for 158 Languages",
    },
    "fasttext": {
        "author": ["Bojanowski, Piotr", "Grave, Edouard", "Joulin, Armand", "Mikolov, Tomas"],
        "year": 2017,
        "title": "Enriching Word Vectors with Subword Information",
        "journal": "Transactions of the Association for Computational Linguistics",
        "volume": 5,
        "pages": "135–146",
        "doi": "10.1162/tacl_a_00051",
    },
    "khodak": {
        "author": [
            "Khodak, Mikhail",
            "Saunshi, Nikunj",
            "Liang, Yingyu",
            "Ma, Tengyu",
            "Stewart, Brandon",
            "Arora, Sanjeev",
        ],
        "year": 2018,
        "title": "A La Carte Embedding: Cheap but Effective Induction of Semantic Feature Vectors",
        "note": "arXiv:1805.05388",
    },
    "mecab": {
        "author": ["Kudo, Taku"],
        "year": 2005,
        "title": "MeCab: Yet Another Part-of-Speech and Morphological Analyzer",
    },
    "glove": {
        "author": ["Pennington, Jeffrey", "Socher, Richard", "Manning, Christopher D."],
        "year": 2014,
        "title": "GloVe: Global Vectors for Word Representation",
        "booktitle": "Proceedings of the 2014 Conference on Empirical Methods in "
        "Natural Language Processing",
        "pages": "1532–1543",
        "doi": "10.3115/v1/D14-1162",
    },
    "stanza": {
        "author": [
            "Qi, Peng",
            "Zhang, Yuhao",
            "Zhang, Yuhui",
            "Bolton, Jason",
            "Manning, Christopher D.",
        ],
        "year": 2020,
        "title": "Stanza: A Python Natural Language Processing Toolkit for Many Human Languages",
        "note": "arXiv:2003.07082",
    },
    "rodriguez": {
        "author": ["Rodriguez, Pedro L.", "Spirling, Arthur", "Stewart, Brandon M."],
        "year": 2023,
        "title": "Embedding Regression: Models for Context-Specific Description and Inference",
        "journal": "American Political Science Review",
        "volume": 117,
        "pages": "1255–1274",
        "doi": "10.1017/S0003055422001228",
    },
    "wirsching": {
        "author": [
            "Wirsching, Elisa M.",
            "Rodriguez, Pedro L.",
            "Spirling, Arthur",
            "Stewart, Brandon M.",
        ],
        "year": 2025,
        "title": "Multilanguage Word Embeddings for Social Scientists: Estimation, Inference, "
        "and Validation Resources for 157 Languages",
        "journal": "Political Analysis",
        "volume": 33,
        "pages": "156–163",
        "doi": "10.1017/pan.2024.17",
    },
}


def works_for(tools: Iterable[str], version: str) -> dict[str, Record]:
    """`tools` are the kinds of model and the tokenizer, and `version` is alcembed's."""
    cited = {*_ALWAYS, *tools}
    works = {key: work for key, work in _WORKS.items() if key in cited}
    return works | {"alcembed": works["alcembed"] | {"note": f"Version {version}"}}


def bibtex(works: dict[str, Record]) -> str:
    entries = []
    for key, work in works.items():
        kind = (
            "article" if "journal" in work else "inproceedings" if "booktitle" in work else "misc"
        )
        # Braces keep a group's name from being read as a person's, and a title in its capitals.
        authors = " and ".join(name if "," in name else f"{{{name}}}" for name in work["author"])
        fields = work | {"author": authors, "title": f"{{{work['title']}}}"}
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
        entries.append(f"@{kind}{{{key}{work['year']},\n{lines.replace('–', '--')}}}\n")
    return "\n".join(entries)
