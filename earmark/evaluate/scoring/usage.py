"""The tokens that a run's replies used, and what they cost."""

from collections.abc import Sequence
from typing import Self

from pydantic import NonNegativeFloat

from earmark.core.errors import counted
from earmark.core.records import Record, Settings
from earmark.models.prompt import Reply

_TOKENS_PER_PRICE = 1_000_000


class Prices(Settings):
    """The price of a million tokens, in any currency."""

    input: NonNegativeFloat
    output: NonNegativeFloat


class Usage(Record):
    """It covers the evaluated model's replies, reused ones included, but no judge or reader."""

    #: How many replies came with a count of tokens, and how many did not.
    replies: int
    uncounted_replies: int
    input_tokens: int
    output_tokens: int
    prices: Prices | None = None
    cost: float | None = None

    @classmethod
    def of(
        cls, replies: Sequence[Reply | None], requests: Sequence[str | None], prices: Prices | None
    ) -> Self | None:
        """Return None if no reply has a count. A request that several items share counts once."""
        distinct = {
            request or number: reply
            for number, (reply, request) in enumerate(zip(replies, requests, strict=True))
            if reply and reply.error is None
        }
        known = [r for r in distinct.values() if (r.input_tokens, r.output_tokens) != (None, None)]
        if not known:
            return None
        read = sum(reply.input_tokens or 0 for reply in known)
        written = sum(reply.output_tokens or 0 for reply in known)
        cost = prices and (read * prices.input + written * prices.output) / _TOKENS_PER_PRICE
        return cls(
            replies=len(known),
            uncounted_replies=len(distinct) - len(known),
            input_tokens=read,
            output_tokens=written,
            prices=prices,
            cost=cost,
        )

    def describe(self) -> str:
        text = (
            f"Tokens: {self.input_tokens:,} input and {self.output_tokens:,} output, "
            f"for {counted(self.replies, 'reply', 'replies')}."
        )
        if self.cost is not None:
            text += f" Cost at your prices: {self.cost:,.{2 if self.cost >= 1 else 4}f}."
        if self.uncounted_replies:
            text += f" Another {self.uncounted_replies:,} came without a count."
        return text
