"""Finds and fetches the mail that came after a cursor, in batches."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

from config.errors import ServiceError
from config.settings.mailbox import MailboxSettings
from connectors.imap.session import Refused, Session

SEARCH_MAILS = 20_000  # imaplib refuses an answer line of more than a megabyte.
BATCH_MAILS = 100
BATCH_BYTES = 4_000_000
WITHHELD_IN_A_ROW = 10

WITHHELD = "The server did not hand over this mail. Open it in the mailbox."


class Cursor(NamedTuple):
    """Everything up to `uid` has been read. `since` is the day that the first connection went back to."""

    uidvalidity: int
    uid: int
    since: date | None = None


class Fetched(NamedTuple):
    """A mail and the cursor to store with it. With no `raw`, only the cursor moves."""

    cursor: Cursor
    raw: bytes | None
    received_at: datetime
    too_large: bool = False
    problem: str | None = None  # Why `raw` holds only the headers.


class Mailbox:
    def __init__(self, settings: MailboxSettings, session: Session) -> None:
        self._settings, self._session = settings, session

    def count(self, folder: str) -> int:
        return self._session.select(folder)[1]

    def new_mail(self, folder: str, cursor: Cursor | None, max_bytes: int) -> Iterator[Fetched]:
        """The mail after the cursor, oldest first. The last item's cursor is the end of the folder."""
        # A mail counts as damaged only once a later one has come. Until then the server may be at fault.
        withheld: list[Fetched] = []
        for fetched in self._scan(folder, cursor, max_bytes):
            if fetched.problem == WITHHELD:
                withheld.append(fetched)
            elif fetched.raw or not withheld:
                yield from (*withheld, fetched)
                withheld.clear()
            if len(withheld) > WITHHELD_IN_A_ROW:
                break
        if withheld:
            place = f"UID {withheld[0].cursor.uid} in {folder}"
            raise ServiceError(f"{self._settings.key} does not hand over the mail with {place}.")

    def _scan(self, folder: str, cursor: Cursor | None, max_bytes: int) -> Iterator[Fetched]:
        uidvalidity, count = self._session.select(folder)
        since = cursor.since if cursor else datetime.now(UTC).date() - timedelta(days=self._settings.since_days)
        # A UID means nothing under another UIDVALIDITY: all mail since the first connection is read again.
        known = cursor is not None and cursor.uidvalidity == uidvalidity
        done = cursor.uid if cursor and known else 0
        # Mail that is moved here later keeps its old date, so the date limits only a scan from the start.
        recent = ["SINCE", since] if since and not known else []
        for edge in self._edges(count):
            if edge <= done:  # A server would read a backward range forwards.
                continue
            uids = [uid for uid in self._search(["UID", f"{done + 1}:{edge}", *recent]) if done < uid <= edge]
            for start in range(0, len(uids), BATCH_MAILS):
                for fetched in self._read(uids[start : start + BATCH_MAILS], Cursor(uidvalidity, 0, since), max_bytes):
                    cursor = fetched.cursor
                    yield fetched
            done = edge
        if (end := Cursor(uidvalidity, done, since)) != cursor:
            yield Fetched(end, None, datetime.now(UTC))

    def _edges(self, count: int) -> list[int]:
        """UIDs that cut the folder into searchable stretches. The last is that of its last mail."""
        places = [*range(SEARCH_MAILS, count, SEARCH_MAILS), count]

        def ask(client: Any) -> list[int]:
            client.use_uid = False
            try:
                return sorted(answer[b"UID"] for answer in client.fetch(places, ["UID"]).values())
            finally:
                client.use_uid = True

        return self._session.call(ask) if count else []

    def _search(self, criteria: list[Any]) -> list[int]:
        return sorted(self._session.call(lambda client: client.search(criteria)))

    def _fetch(self, uids: list[int], *items: str) -> dict[int, dict[bytes, Any]]:
        """A mail that was deleted meanwhile is absent from the answer, and a damaged one takes all with it."""
        try:
            return dict(self._session.call(lambda client: client.fetch(uids, items)))
        except Refused:
            return {}

    def _read(self, uids: list[int], base: Cursor, max_bytes: int) -> Iterator[Fetched]:
        facts = self._fetch(uids, "RFC822.SIZE", "INTERNALDATE")
        sizes = {uid: facts.get(uid, {}).get(b"RFC822.SIZE") or 0 for uid in uids}
        for batch in _batches(sizes):
            bodies = self._fetch([uid for uid in batch if uid in facts and sizes[uid] <= max_bytes], "BODY.PEEK[]")
            for uid in batch:
                cursor = base._replace(uid=uid)
                received_at = facts.get(uid, {}).get(b"INTERNALDATE") or datetime.now(UTC)
                found = partial(Fetched, cursor, received_at=received_at.astimezone(UTC))
                if sizes[uid] > max_bytes:
                    problem = f"The mail has {sizes[uid] / 1e6:.1f} MB, more than the limit. Open it in the mailbox."
                    yield found(self._headers(cursor), too_large=True, problem=problem)
                elif raw := bodies.pop(uid, {}).get(b"BODY[]"):
                    yield found(raw)
                elif len(uids) > 1:
                    yield from self._read([uid], base, max_bytes)
                elif uid in self._search(["UID", uid]):
                    yield found(self._headers(cursor), problem=WITHHELD)

    def _headers(self, cursor: Cursor) -> bytes:
        headers = self._fetch([cursor.uid], "BODY.PEEK[HEADER]").get(cursor.uid, {}).get(b"BODY[HEADER]")
        place = f"UID {cursor.uid} ({cursor.uidvalidity}) of {self._settings.key}"
        return headers or f"Subject: The mail with {place}\r\n\r\n".encode()


def _batches(sizes: dict[int, int]) -> Iterator[list[int]]:
    batch: list[int] = []
    total = 0
    for uid, size in sizes.items():
        if batch and total + size > BATCH_BYTES:
            yield batch
            batch, total = [], 0
        batch.append(uid)
        total += size
    if batch:
        yield batch
