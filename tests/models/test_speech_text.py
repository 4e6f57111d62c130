import pytest

from earmark.models.speech.text import for_speech


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("Add 1½ cups, or ¾ of it.", "Add one and a half cups, or three quarters of it."),
        ("It holds 10² seats.", "It holds ten squared seats."),
        ("It is in C# minor.", "It is in C sharp minor."),
        ("It cost $1.5m, or $20k.", "It cost 1.5 million dollars, or 20 thousand dollars."),
        ("It costs $5-10.", "It costs five to ten dollars."),
        ("Call 555-1234.", "Call 555-1234."),
        ("He fought in World War II.", "He fought in World War two."),
        ("Henry VIII and the Part I like.", "Henry the eighth and the Part I like."),
        ("Mr. Lee met Tom Jr. today.", "Mister Lee met Tom junior today."),
        ("She is still... Anna is here.", "She is still. Anna is here."),
        ('<h1>News</h1><p class="x">Rain fell.</p>', "News. Rain fell."),
        ("It is #1 at AT&T, and 3*4 is ~12.", "It is number 1 at AT&T, and 3 times 4 is about 12."),
        ("Das ist nicht 5-10 Euro wert.", "Das ist nicht 5-10 Euro wert."),
    ],
)
def test_the_engine_gets_the_phonemes_of_what_a_person_would_say(written, spoken):
    espeak = pytest.importorskip("piper.phonemize_espeak", reason="needs the extra `tts`")
    phonemizer = espeak.EspeakPhonemizer()

    def sentences(text):
        unstressed = str.maketrans("", "", "ˈˌ ")
        return ["".join(each).translate(unstressed) for each in phonemizer.phonemize("en-us", text)]

    assert sentences(for_speech(written)) == sentences(spoken)
