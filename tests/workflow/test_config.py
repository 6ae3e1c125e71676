"""From the text of a config to the roster's sources."""

import inspect
import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from alcembed import Model
from alcembed.errors import AlcembedError
from alcembed.installation import workflow_root
from alcembed.text.tokenizer import Tokenizer
from alcembed.workflow.config import Config, CorpusSettings
from alcembed.workflow.config_file import read_layers
from alcembed.workflow.roster import Roster
from scripts.refresh_config_reference import generated_files

SHIPPED = workflow_root() / "config"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("config").mkdir()
    Path("a.txt").write_text("text")


def roster_of(content, files=(), **assignments):
    Path("config/config.yaml").write_bytes(content.encode() if type(content) is str else content)
    return Roster(read_layers(files, assignments))


def test_the_shipped_config_states_the_defaults():
    assert roster_of((SHIPPED / "config.yaml").read_bytes()).config == Config(languages=["mt"])


def test_the_shipped_examples_work_once_uncommented():
    for name in ("csbwiki.xml.bz2", "speeches.csv"):
        Path(name).touch()
    roster = roster_of((SHIPPED / "config.yaml").read_text().replace("\n#  ", "\n  "))
    assert (roster.names, roster["mt"].min_count) == (["mt", "congress"], 5)


@pytest.mark.parametrize(("name", "content"), generated_files().items(), ids=generated_files())
def test_the_generated_files_are_current(name, content):
    stale = "run scripts/refresh_config_reference.py"
    assert (SHIPPED / name).read_text("utf-8") == content, stale


def test_the_schema_accepts_the_shipped_configs_and_no_unknown_key():
    schema = json.loads((SHIPPED / "config.schema.json").read_text())
    for name in ("config.yaml", "demo.yaml"):
        jsonschema.validate(yaml.safe_load((SHIPPED / name).read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"glove": {"dims": 3}}, schema)


@pytest.mark.parametrize(
    "languages", ["[mt, no]", "MT,No", "mt no", "'mt; no'", "\n  - mt\n  -\n  - no\n  - MT"]
)
def test_languages_as_people_list_them(languages):
    assert roster_of(f"languages: {languages}").names == ["mt", "no"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_as_windows_saves_it(encoding):
    text = "# é\r\nlanguages: [it]\r\n\r\nfasttext:\r\n  dim: '050'\r\n  subsample: 1e-3\r\n"
    settings = roster_of(text.encode(encoding))["it"].settings.fasttext
    assert (settings.dim, settings.subsample) == (50, 0.001)


def test_an_override_changes_one_setting_of_one_language():
    roster = roster_of(
        "languages: [en, no]\nglove: {dim: 50, window: 3}\ndump: 2026-11-01\n"
        "overrides: {NO: {glove: {window: 7}, tokenizer: ICU}, it: {min_count: 1}}\n"
        "corpora: {talk: {language: no, files: a.txt, models: GloVe}}"
    )
    assert [(s.glove.dim, s.glove.window) for s in (roster[n].settings for n in roster.names)] == [
        (50, 3),
        (50, 7),
        (50, 3),
    ]
    assert [roster[name].min_count for name in roster.names] == [50, 10, 10]
    assert [roster[n].tokenizer.name for n in roster.names] == [
        "whitespace",
        "icu",
        "whitespace",
    ]
    assert [roster[name].dump for name in roster.names] == ["2026-11-01", "2026-11-01", None]
    assert roster["talk"].settings.models == ["glove"]


@pytest.mark.parametrize(
    ("top", "own"), [("icu", "{script: simplified}"), ("{script: simplified}", "icu")]
)
def test_the_short_form_of_tokenizer_is_inherited_key_by_key(top, own):
    roster = roster_of(f"languages: zh\ntokenizer: {top}\noverrides: {{zh: {{tokenizer: {own}}}}}")
    assert (roster["zh"].tokenizer.name, roster["zh"].tokenizer.script) == ("icu", "simplified")


def test_a_wikipedia_outside_the_table_is_read_from_a_pattern_in_page_order():
    for name in ("p10.xml", "p9.xml"):
        Path(name).touch()
    override = "{zh-yue: {dump_files: 'p*.xml', tokenizer: icu}}"
    source = roster_of(f"languages: zh-yue\noverrides: {override}")["zh-yue"]
    assert (source.database, source.files) == ("zh_yuewiki", ["p9.xml", "p10.xml"])


def test_the_command_line_is_laid_over_the_file_and_decides_what_to_train():
    content = "languages: [mt]\ncorpora: {talk: {language: en, files: a.txt}}\nglove: {dim: 9}"
    roster = roster_of(content, glove={"window": "2"}, min_count=4)
    assert (roster.names, roster["mt"].min_count) == (["mt", "talk"], 4)
    assert (roster.config.glove.dim, roster.config.glove.window) == (9, 2)
    assert roster_of(content, languages="it,no").names == ["it", "no"]
    Path("other.yaml").write_text("corpora: {mine: {language: de, files: a.txt}}")
    assert roster_of(content, [Path("other.yaml")]).names == ["mine"]


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
PROBLEMS = {
    "language: [mt]": "Did you mean `languages`?",
    "languages: Maltese": "Did you mean `mt` (Maltese)?",
    "languages: mt\noverrides: {mtt: {min_count: 5}}": "`overrides`: Unknown language `mtt`",
    "languages: mt\noverrides: {mt: {mincount: 5}}": "`overrides.mt.mincount`. Did you mean `min_c",
    "languages: mt\noverrides: {mt: {}, MT: {}}": "names one language twice",
    "languages: mt\noverrides: [mt]": "`overrides` must hold names",
    "languages: mt\nfasttext:\ndim: 100": "`fasttext.dim` or `glove.dim`? Check the indentation",
    "glove: {epochs: 5}": "Did you mean `iterations`?",
    "glove: {dim: 0}": "`glove.dim` is `0`, but it should be greater than 0",
    "glove: {dim: true}": "`glove.dim` is `true`, but it should be a valid integer",
    "glove: {alpha: '0,75'}": "`glove.alpha` is `0,75`",
    "glove: {engine: nativ}": "Did you mean `native`?",
    "glove: 300": "`glove` is `300`, but it should hold settings",
    "models: [fastext]": "Did you mean `fasttext`?",
    "models: []": "`models` needs at least 1",
    "alc: {weighting: logs}": "should be 'log' or a valid integer. Did you mean `log`?",
    "fasttext: {min_ngram: 7}": "`fasttext`: min_ngram 7 is above max_ngram 6",
    "dump: 01/12/2026": "`dump`: `01/12/2026` is neither",
    "languages: mt\ntokenizer: mecab": "mecab is for `ja` only",
    "languages: []": "nothing to train",
    "corpora: {talk: {language: en}}": "`corpora.talk.files` is missing",
    "corpora: {talk: {language: en, files: b.txt}}": "`corpora.talk`: `b.txt` does not exist",
    "corpora: {talk: {language: English, files: a.txt}}": "Did you mean `en`",
    "corpora: {../up: {language: en, files: a.txt}}": "use letters, digits",
    "languages: mt\ncorpora: {MT: {language: mt, files: a.txt}}": "name is taken",
    "glove: {dim: 5}\nglove: {window: 2}": "line 2: `glove` is given twice",
    "glove:\n\tdim: 5": "line 2: found character '\\t'",
    "languages:mt": "with a space after the colon",
    "# caf\xe9".encode("cp1252"): "not UTF-8",
    "a: " + "[" * 2000: "nested too deeply",
    "a: &a [*a]": "nested too deeply",
    ALIASES: "expands to over",
    "#" * 2_000_000: "too large",
}


@pytest.mark.parametrize(("content", "message"), PROBLEMS.items(), ids=lambda text: repr(text)[:50])
def test_a_problem_is_named_with_its_remedy(content, message):
    with pytest.raises(AlcembedError) as caught:
        roster_of(content)
    assert message in str(caught.value)


def test_a_file_name_that_snakemake_would_misread_is_refused():
    Path("{name}.txt").touch()
    with pytest.raises(AlcembedError, match="braces"):
        roster_of("corpora: {talk: {language: en, files: '*.txt'}}")


def test_a_folder_without_a_config_is_told_about_init():
    with pytest.raises(AlcembedError, match="alcembed init"):
        read_layers([], {})


def test_sections_can_be_shared_by_anchors():
    config = roster_of(
        "languages: mt\nfasttext: &a {dim: 7, window: 2}\nglove: {<<: *a, dim: 8}"
    ).config
    assert (config.fasttext.dim, config.glove.dim, config.glove.window) == (7, 8, 2)


def test_a_corpus_takes_every_option_of_read():
    options = set(inspect.signature(Model.read).parameters) - {"self", "documents"}
    assert options <= set(CorpusSettings.model_fields)
    entry = "language: en, files: a.txt, text: Rede, sheet: 2020, encoding: cp1252, tokenized: true"
    source = roster_of(f"corpora: {{own: {{{entry}}}}}")["own"]
    assert source.reading == {"--text-column": "Rede", "--sheet": "2020", "--encoding": "cp1252"}
    assert Tokenizer(source.tokenizer)("New_York  is/VBZ ,") == ["New_York", "is/VBZ", ","]
