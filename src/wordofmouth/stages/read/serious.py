"""Tells a report of something like bed bugs or theft from an ordinary complaint."""

import re

_SURE_LOGIT = 1.0
# The encoder has met few such reports, so the plainest ways to say them are also listed.
_PLAIN_REPORT = re.compile(
    r"bed ?bugs?|cockroach|food poisoning|stole|theft|robbed|assaulted"
    r"|(?:caught|on) fire|burst into flames|electric shock"
)
_DENIAL = re.compile(r"\b(?:no|not|never|nothing|without)\b|n['’ ]t\b")
_DENIAL_REACH = 25


def is_serious(complaint: str, logit: float) -> bool:
    """`logit` is the encoder's own judgement of a sentence that it read as negative."""
    if logit > _SURE_LOGIT and not complaint.endswith("?"):
        return True
    text = complaint.lower()
    starts = (report.start() for report in _PLAIN_REPORT.finditer(text))
    return any(not _DENIAL.search(text, max(0, at - _DENIAL_REACH), at) for at in starts)
