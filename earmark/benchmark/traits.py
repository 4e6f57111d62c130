"""What a suite says about one of its items, so that shared code need not know its tasks."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Traits:
    #: It is a trial of a hearing test, so its sound and its question are repeated on purpose.
    is_stimulus: bool = False
    #: It cannot be answered without two different channels.
    is_binaural: bool = False
    #: Its two channels may still be equal, because a source may be straight ahead.
    may_be_centred: bool = False
    #: The length of its clip is a part of the design, so it may correlate with the answer.
    length_is_a_condition: bool = False
    #: Its question or its options name times in the clip.
    names_times: bool = False
    #: Its clip is one stretch of a recording, so the times in its timeline are no joins.
    is_intact: bool = False
    #: The levels of its clips are evidence for the answer, although the question does not say so.
    level_is_evidence: bool = False
    #: The option for a listener who hears nothing. It is right only in a silent catch trial, so
    #: nobody would guess it.
    catch_option: str | None = None
    #: The text that a speech engine was asked to read for its clip.
    spoken_text: str | None = None
    #: It is an edit that may leave nothing unchanged, so it needs no Consistency rubric.
    may_change_everything: bool = False
    #: Further texts for reviewers who see the answer, by heading.
    review_facts: Mapping[str, str] = field(default_factory=dict)
