"""Sentences that a model stores with their tokens, to notice when the tokenizer has changed."""

from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record
from alcembed.text.tokenizer import Tokenizer

_RULE_PROBE = "“L’eau” well-known/RIVER, col·lecció: U.S. 3.5 or 1,000 km² Vie\u0323\u0302t\xadnam"
# Sentences of our own, so that a shared model gives away nothing of a private corpus.
_DICTIONARY_PROBES = {
    "ja": [
        "政府は来年度の予算案を国会に提出した。",
        "東京都に住んでいる外国人の数は増え続けている。",
    ],
    "km": ["រដ្ឋាភិបាលបានប្រកាសច្បាប់ថ្មី។"],
    "ko": ["정부는 2020년에 새 법을 발표했다."],
    "my": ["အစိုးရသည်ဥပဒေအသစ်ကိုကြေညာခဲ့သည်။"],
    "th": ["รัฐบาลประกาศกฎหมายใหม่เกี่ยวกับการเลือกตั้ง"],
    "zh": ["政府向议会提交了明年的预算。", "許多學生在圖書館裡研究歷史。"],
}


def make_probes(tokenizer: Tokenizer) -> list[Record]:
    texts = [_RULE_PROBE, *_DICTIONARY_PROBES.get(tokenizer.settings.language, [])]
    return [{"text": text, "tokens": tokenizer(text)} for text in texts]


def check_probes(tokenizer: Tokenizer, probes: list[Record]) -> None:
    for probe in probes:
        tokens = tokenizer(probe["text"])
        if tokens != probe["tokens"]:
            now = [token for token in tokens if token not in probe["tokens"]] or tokens
            then = [token for token in probe["tokens"] if token not in tokens] or probe["tokens"]
            raise AlcembedError(
                f"The installed {tokenizer.settings.name} tokenizer differs from the one that "
                f"made this model: it gives `{' '.join(now[:5])}` for `{' '.join(then[:5])}`. "
                "Install the package versions in the model's model.json, or train it again."
            )
