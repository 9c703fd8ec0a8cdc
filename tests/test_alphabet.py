import unicodedata
from random import Random

from ipa_yolo import alphabet

CHART = (
    "pbtdʈɖcɟkɡqɢʔmɱnɳɲŋɴʙrʀⱱɾɽɸβfvθðszʃʒʂʐçʝxɣχʁħʕhɦɬɮʋɹɻjɰlɭʎʟʘǀǃǂǁɓɗʄɠʛʼʍwɥʜʢʡɕʑɺɧ"
    "iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒˈˌːˑ‿‖˥˦˧˨˩ꜛꜜ↗↘ʰʷʲˠˤⁿˡ˞ɿʅʮʯȵȶȡȴᴀᴇ꜀꜄ʻ"
)


def test_the_chart_and_the_sinological_letters_are_classes():
    assert set(alphabet.decompose(CHART)) <= set(alphabet.SYMBOLS)


def test_composing_is_nfc_and_loses_nothing():
    rng = Random(0)
    for _ in range(2000):
        base = rng.choice(alphabet.VOWELS.replace("ı", "") + alphabet.CONSONANTS)
        marks = "".join(rng.sample(alphabet.MARKS_ABOVE + alphabet.MARKS_BELOW, rng.randint(0, 3)))
        text = alphabet.compose(base, marks)
        assert unicodedata.is_normalized("NFC", text)
        assert unicodedata.normalize("NFD", text) == unicodedata.normalize("NFD", base + marks)


def test_raised_signs_stay_raised():
    assert "".join(map(alphabet.compose, "ʰ⁵₅")) == "ʰ⁵₅"


def test_an_accent_stands_in_place_of_the_dot():
    assert alphabet.compose("ı", "\u0301") == "í"


def test_tone_letters_join_into_contours():
    assert alphabet.split("ma˨˩˦ta˥") == ["m", "a", "˨˩˦", "t", "a", "˥"]
