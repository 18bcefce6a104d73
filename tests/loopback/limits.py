"""Discord's rate limits: one for the bot as a whole, and a bucket for each channel's history."""

import time
from collections import Counter, deque

BRISK_SECOND = 0.002  # How long a second lasts in most tests.

_REQUESTS_A_SECOND = 50
_BUCKET_SIZE = 5
_SECONDS_TO_REFILL = {"list_messages": 5, "list_archived": 5, "get_message": 1}
ROOMY = {"X-RateLimit-Limit": 1000, "X-RateLimit-Remaining": 999, "X-RateLimit-Reset-After": 1}


class RateLimitedError(Exception):
    def __init__(self, seconds, is_global, headers):
        self.body = {"message": "Rate limited", "retry_after": seconds, "global": is_global}
        self.headers = headers | {
            "Retry-After": int(seconds) + 1,
            "X-RateLimit-Scope": "global" if is_global else "user",
        }


class Limits:
    def __init__(self, second):
        self.second = second
        self.exceeded = Counter()  # The 429s, by operation.
        self.busiest_second = 0
        self._recent = deque()  # When the last second's requests came.
        self._buckets = {}  # Operation and channel -> when it refills, and what is left in it.

    def admit(self, operation, channel_id=None, *_):
        """Count a request and return its rate-limit headers, or raise `RateLimitedError`."""
        now = time.monotonic()
        try:
            self._count(now)
            if operation in _SECONDS_TO_REFILL:
                return self._take_from_bucket(operation, channel_id, now)
        except RateLimitedError:
            self.exceeded[operation] += 1
            raise
        return ROOMY

    def _count(self, now):
        while self._recent and self._recent[0] <= now - self.second:
            self._recent.popleft()
        if len(self._recent) >= _REQUESTS_A_SECOND:
            wait = self._recent[0] + self.second - now
            raise RateLimitedError(wait, True, {"X-RateLimit-Global": "true"})
        self._recent.append(now)
        self.busiest_second = max(self.busiest_second, len(self._recent))

    def _take_from_bucket(self, operation, channel_id, now):
        refills_at, left = self._buckets.get((operation, channel_id), (0, 0))
        if refills_at <= now:
            refills_at, left = now + _SECONDS_TO_REFILL[operation] * self.second, _BUCKET_SIZE
        headers = {
            "X-RateLimit-Bucket": operation,
            "X-RateLimit-Limit": _BUCKET_SIZE,
            "X-RateLimit-Remaining": max(left - 1, 0),
            "X-RateLimit-Reset": time.time() + refills_at - now,
            "X-RateLimit-Reset-After": refills_at - now,
        }
        if not left:
            raise RateLimitedError(refills_at - now, False, headers)
        self._buckets[operation, channel_id] = refills_at, left - 1
        return headers
