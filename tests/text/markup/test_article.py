import pytest

from alcembed.text.markup.article import Markup


def check(language, wikitext, expected):
    assert "¶".join(Markup(language).paragraphs(wikitext, "Avon")) == expected


@pytest.mark.parametrize(
    ("language", "wikitext", "expected"),
    [
        ("en", "a {{Convert|3|to|5|m|ft|abbr=on}} b", "a 3 to 5 m b"),
        ("en", "a {{convert|6|ft|2|in|m}} b {{cvt|9|km|0}}", "a 6 ft 2 in b 9 km"),
        ("en", "a {{nowrap|[[Sea|the sea]] {{lang|fr|mer}}}} b", "a the sea mer b"),
        ("en", "a {{nowrap|1=x = 2}} {{lang|fr|italic=no|oui}}", "a x = 2 oui"),
        ("en", "a {{Template:No_wrap|b}} {{lang-grc|λόγος|logos}}", "a b λόγος"),
        ("en", "a {{frac|2}} {{frac|3|1|4}} {{formatnum:1234|R}}", "a 1/2 3 1/4 1234"),
        ("en", "1990{{ndash}}95 a{{nbsp}}b", "1990–95 a b"),
        ("en", "'''{{PAGENAME}}''' is a river.", "Avon is a river."),
        ("en", "a{{efn|b {{nowrap|c}}}}{{#if:x|y}}{{{1|}}} d", "a d"),
        ("en", "{{Small\n|a\n|b\n|c\n}}Text", "Text"),
        ("en", "Foo ({{IPA|fu}}; born 1900, {{x}}) is ({{y}}) here.", "Foo (born 1900) is here."),
        ("en", "a }} b {{c|d\n|e=f\n\ng", "a b¶g"),
        (
            "de",
            "Es sind {{ZAHLENFORMAT:41}} {{enS|feet}} {{Vorlage:Bruch|1|2}}",
            "Es sind 41 feet 1/2",
        ),
        (
            "fr",
            "Le {{date|3|mai|1900}}, {{Unité|12|km}} au {{s-|XIX}}",
            "Le 3 mai 1900, 12 km au XIXe siècle",
        ),
        ("it", "Dista {{M|12|u=km}} o {{M|1|k|m}}", "Dista 12 km o 1 km"),
        ("ru", "Это {{нп5|Синагога|синагога|de|Synagoge}}{{НП|а|б}}", "Это синагога"),
        ("ja", "{{仮リンク|湖|en|Lake}}と{{仮リンク|川|label=河|en|River}}（{{IPA|a}}）", "湖と河"),
        ("zh", "{{le|哲學|Philosophy}}和{{tsl|en|Logic|邏輯}}", "哲學和邏輯"),
        ("bn", "আয়তন {{রূপান্তর|306|km2|sqmi}}", "আয়তন 306 km2"),
        ("en", "a{{citation|b}}{{sfn|1990|p}}", "a"),
        ("xx", "a {{unheard of|12,5|km|mi}} b", "a 12,5 km b"),
        (
            "fr",
            "Au {{Ier siècle}}, le {{1er|mai}}, la {{IVe}}.",
            "Au Ier siècle, le 1er mai, la IVe.",
        ),
        ("en", "{{ill|de|Blue Port}}, {{ill|art|fr}}, {{ill|A|fr|B|lt=C}}", "Blue Port, art, C"),
        ("en", "the {{LORD}}{{aside|he said}}came", "the Lord – he said – came"),
    ],
)
def test_templates(language, wikitext, expected):
    check(language, wikitext, expected)


@pytest.mark.parametrize(
    ("language", "wikitext", "expected"),
    [
        ("en", "a: {{Quote|b\n\nc\n:d\n e\n|Author|Source}} f", "a:¶b¶c d e¶f"),
        ("en", "{{quote box\n|width=9em\n|align=left\n|quote=[[b]]{{cn}}\n|source=C\n}}", "b"),
        ("en", "a\n:{{cquote|b}}\n{{Infobox|motto={{quote|c}}}}", "a¶b"),
        ("en", "a\n{|\n|{{quote|b}}\n|}", "a"),
        ("en", "a<blockquote>\n:b\n c</blockquote><poem>\n::d</poem>", "a¶b c¶d"),
        ("en", "a\n: \"b c.\"\n::''“d”''\n:See also e\nf", 'a¶"b c."¶“d”¶f'),
        ("de", '{{Zitat|Text=a|Autor=B}} c {{"|d}} {{Zitat-en|e|Übersetzung=f}}', "a¶c „d“¶f"),
        ("it", "a {{q|b|Dante}}{{cita|Rossi|p. 2}}", "a¶b"),
        ("es", "a {{cita|b|Cervantes}}", "a¶b"),
        ("ja", "彼は{{ilq|猫}}と{{Quotation|犬|漱石}}", "彼は「猫」と¶犬"),
    ],
)
def test_quotations_are_prose(language, wikitext, expected):
    check(language, wikitext, expected)


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("a{{x}}b{{x}}{{y}}c{{nowrap|d{{x}}e}}{{x}}1{{nowrap|}}2", "a b cd e 1 2"),
        ("[[a]]{{x}}[[B|b]]{{x}}''c''{{x}}<b>d</b>{{x}}&eacute;", "a b c d é"),
        ("a.{{cn}}B,{{cn}}c<ref>x</ref>d<math>x</math>e", "a. B, c d e"),
        ("কথা{{x}}বলা", "কথা বলা"),
        ("猫{{x}}犬。{{x}}鳥", "猫 犬。鳥"),
        ("a{{x}}, (b{{x}}) c{{x}}'s d{{x}}-e", "a, (b) c's d-e"),
        ("a{{shy}}b{{wbr}}c<!-- x -->d", "a\xadbcd"),
        ("a [http://x.org/{{y}}/z b]", "a b"),
    ],
)
def test_what_is_dropped_leaves_a_space_only_between_words(wikitext, expected):
    check("en", wikitext, expected)


@pytest.mark.parametrize(
    ("language", "wikitext", "expected"),
    [
        ("en", "a [[ image : x.jpg|thumb|b\n[[c|d]] [http://e.org [[f]]] [g]]] h", "a h"),
        ("en", "a[[File:x.jpg|thumb|unclosed\nb", "a b"),
        ("en", "a[[Unheard of:x.JPG|thumb|b]]", "a"),
        (
            "en",
            "[[War: A History]], [[CSI:NY]][[war:X]][[De:X]][[zh-min-nan:X]]",
            "War: A History, CSI:NY",
        ),
        ("en", "[[:de:Haus|house]] [[:Category:Birds]] [[wikt:word]]", "house Birds word"),
        ("en", "a [https://x.org] b [//x.org c] at https://x.org/d?e=f.", "a b c at ."),
        ("ja", "猫[[画像:x|右]]はhttps://x.org/a走る[[カテゴリ:猫]]", "猫は走る"),
        ("ru", "а[[Изображение:x|мини]][[категория:Б]]", "а"),
        ("tr", "a[[RESİM:x|b]][[Kategori:C]]", "a"),
        ("sr", "а[[Slika:x|b]][[Слика:x|б]]", "а"),
        ("als", "a[[Bild:x|b]]", "a"),
        ("xx", "a[[Category:B]]", "a"),
    ],
)
def test_links(language, wikitext, expected):
    check(language, wikitext, expected)


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("a\nb\n\nc\n* d\ne\n----\nf", "a b¶c¶e¶f"),
        ("a\n:{| x\n|b\n\nc\n{|\n|d\n|}\ne\n|}\nf", "a¶f"),
        ("a\n{|\n|b\nc\n{{End}}\nd", "a¶d"),
        ("a\n{{Start}}\n|-\n|b\nc\n|}\nd", "a¶d"),
        ("a\n{{{!}}\n{{!}} b\n{{!}}}\nc", "a¶c"),
        ("a<table><tr><td>b<table><td>c</table>d</table>e", "a¶e"),
        ("a<ul><li>b</li><li>c\n</ul><h2>d</h2>e", "a¶e"),
        ("a\n int main() {\n A slip of the space bar.", "a¶A slip of the space bar."),
        ("{{Infobox}} a b", "a b"),
        ("{{Infobox|a=b}}\n|c=d\n}}\ne", "e"),
        ("'''Heading'''\n'''A''' is '''b'''", "A is b"),
        ("a\n== External links ==\nSmith 1990\n== Legacy ==\nb", "a¶b"),
        ("1990\n\n…\n\na", "a"),
    ],
)
def test_only_prose_is_kept(wikitext, expected):
    check("en", wikitext, expected)


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("a<!-- <ref> }} -->b<REF group=x>{{c\n</ref > d<!-- e", "ab d"),
        ("a<math>{{x}</math> b<gallery>\nx.jpg|c\n</gallery> d", "a b d"),
        ("a<ref name=x> b<ref>c</ref>", "a b"),
        ("a <nowiki>{{b}} <ref></nowiki> c<nowiki/>d", "a {{b}} <ref> cd"),
        ("km<sup>2</sup> 10<sup>6</sup> a<sup>[1]</sup>[2]", "km2 10^6 a"),
        ("a<span style=x>b</span></br>c<unknown x='1'/> 1 <x and y> 2", "ab c 1 <x and y> 2"),
        ("<ruby>漢<rp>(</rp><rt>kan</rt></ruby>字", "漢字"),
        ("a __KEIN_INHALTSVERZEICHNIS__ __目次__ __সূচী_নয়__ __notoc__ __init__", "a __init__"),
        (
            "a&#10;&#10;b&#x2028;c &amp;nbsp;R&D &eacute; &nothing; &#99999999;",
            "a b c R&D é &nothing; &#99999999;",
        ),
        ("'''''a''''' l'''amore''", "a l'amore"),
        ("l''''été''' ''{{x}}'' b", "l'été b"),
    ],
)
def test_tags_entities_and_emphasis(wikitext, expected):
    check("en", wikitext, expected)


@pytest.mark.parametrize(
    ("language", "wikitext", "expected"),
    [
        ("zh", "用-{zh-cn:软件; zh-tw:軟體;}-", "用軟體"),
        ("zh", "-{H|zh-cn:甲;zh-tw:乙}--{T|丙}-用-{A|zh-hans:丁}--{R|戊}-", "用丁戊"),
        ("zh", "用-{{{lang|en|Go}}}-和-{甲-{乙}-}--{}-", "用Go和甲乙"),
        ("sr", "Град -{New York}- је", "Град New York је"),
    ],
)
def test_script_variants(language, wikitext, expected):
    check(language, wikitext, expected)


def test_redirects_in_the_wikis_own_words():
    assert Markup("de").is_redirect(b"#weiterleitung [[Haus]]")
    assert Markup("de").is_redirect(b"#REDIRECT:[[Haus]]")
    assert not Markup("de").is_redirect(b"#Erstens [[Haus]]")
