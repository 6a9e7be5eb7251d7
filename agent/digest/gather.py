"""Collects what a digest tells. Each section shows its most urgent entries and counts the rest."""

from contextlib import suppress
from datetime import date, datetime, timedelta

from sqlalchemy.orm import Session

from agent.digest import alerts, evidence
from agent.digest.content import Content, Entry, Point, Section, Tone, Words, day, plural, time
from agent.erp import view
from agent.service.desk import Desk
from config.errors import QuoteproofError
from config.schema import FieldSpec
from rules.record import Route
from rules.values import typed
from storage import digests, listing, records
from storage.models.records import Record, State

# Few enough to read on a phone, and for Gmail, which cuts a mail off at 102 kB.
WAITING = 12
OTHERS = 5
POINTS = 3
COUNTED_PUSHES = 1000


def gather(desk: Desk, moment: datetime) -> Content:
    zone = desk.settings.timezone
    with desk.database.reading() as session:
        since = digests.last(session, sent=True)
        period = _Period(desk, session, since, moment.astimezone(zone).date())
        outages = alerts.section(desk, alerts.outages(desk, session))
        sections = [outages, period.waiting(), period.due(), period.slipped(), period.pushes(), period.unread()]
        routes = digests.routes(session, since)
    counts = [
        (sum(routes.values()), "read"),
        (routes.get(Route.VERIFIED, 0), "verified"),
        (routes.get(Route.REVIEW, 0), "held"),
        (routes.get(Route.IGNORED, 0), "ignored"),
    ]
    title = f"Mail since {time(since.astimezone(zone))}" if since else "Mail so far"
    return Content("Review digest", moment.astimezone(zone), [each for each in sections if each.total], counts, title)


class _Period:
    def __init__(self, desk: Desk, session: Session, since: datetime | None, today: date) -> None:
        self.desk, self.session, self.since, self.today = desk, session, since, today
        self.url = desk.settings.web.url

    def waiting(self) -> Section:
        rows, total = digests.waiting(self.session, self.since, WAITING)
        entries = []
        for record, new in rows:
            entry = self._entry(record)
            points = list(evidence.points(records.result(record), self.desk.schemas.get(record.kind)))
            entry.points = points[:POINTS] or [Point(record.reason)]
            if len(points) > POINTS:
                entry.points.append(Point(f"And {plural(len(points) - POINTS, 'more reason')}."))
            if new and self.since:
                entry.badges.append(("New", "good"))
            entries.append(entry)
        return Section("Waiting for review", f"{total:,} to review", entries, total, f"{self.url}/", "Review", "warn")

    def due(self) -> Section:
        last = self.today + timedelta(days=self.desk.settings.digest.due_days)
        rows = [row for row in listing.due_between(self.session, self.today, last) if row.intent != "withdrawal"]
        entries = [self._entry(row) for row in rows[:OTHERS]]
        for entry, row in zip(entries, rows, strict=False):
            entry.badges.append(("Needs review" if row.state == State.REVIEW else row.state.capitalize(), "plain"))
        summary = f"{plural(len(rows), 'quote')} due soon"
        return Section("Quotes due soon", summary, entries, len(rows), f"{self.url}/", "Open")

    def slipped(self) -> Section:
        spec = self.desk.schemas["shipping"].spec("eta")
        chains = digests.shipments(self.session, self.since)
        slips = [(record, slip) for record, earlier in chains if (slip := _slip(record, earlier, spec))]
        slips.sort(key=lambda pair: pair[0].eta or date.max)
        entries = [self._entry(record, slip) for record, slip in slips[:OTHERS]]
        summary = f"{plural(len(slips), 'ETA')} slipped"
        return Section("Slipped ETAs", summary, entries, len(slips), f"{self.url}/shipments", "Open")

    def pushes(self) -> Section:
        failed = view.failed(self.session, limit=COUNTED_PUSHES)
        shown = failed[:OTHERS]
        entries = [self._entry(records.get(self.session, push.record), Point(push.message or "")) for push in shown]
        summary = f"{len(failed):,} not in the ERP"
        return Section("Failed pushes to the ERP", summary, entries, len(failed), f"{self.url}/pushes", "Open", "bad")

    def unread(self) -> Section:
        mails, total = digests.failed_mail(self.session, self.since, OTHERS)
        entries = [
            Entry(mail.subject or "No subject", self._link(mail.id), [mail.sender], points=[Point(mail.cause or "")])
            for mail in mails
        ]
        summary = f"{plural(total, 'mail')} not read"
        return Section("Mail that could not be read", summary, entries, total, f"{self.url}/failed", "Open", "bad")

    def _link(self, record_id: int) -> str:
        return f"{self.url}/records/{record_id}"

    def _entry(self, record: Record, *points: Point) -> Entry:
        received = time(record.received_at.astimezone(self.desk.settings.timezone))
        # The address always shows, since a company's name is only what the sender claims.
        facts = [record.buyer or "", record.sender, plural(record.lines, "line") if record.lines else "", received]
        badges = [self._deadline(record.respond_by)] if record.respond_by else []
        return Entry(record.subject or "No subject", self._link(record.id), facts, badges, list(points))

    def _deadline(self, due: date) -> tuple[str, Tone]:
        days = (due - self.today).days
        if days < 0:
            return f"Quote was due {day(due)}", "bad"
        if days <= 1:
            return ("Quote due tomorrow", "warn") if days else ("Quote due today", "bad")
        return f"Quote due {day(due)}", "warn" if days <= self.desk.settings.digest.due_days else "plain"


def _slip(record: Record, earlier: list[Record], spec: FieldSpec) -> Point | None:
    """Against the ETA that readers last knew, or else the one that the notice itself corrects."""
    result = records.result(record)
    eta = result.fields["eta"]
    if not earlier:
        flag = next((flag for flag in result.flags if flag.field == "eta" and flag.old), None)
        if not (flag and flag.old):
            return None
        with suppress(QuoteproofError):  # A change from a date that cannot be placed is still told.
            was = typed(flag.old.value or "", spec, record.received_at.date()).normalized
            if was and str(was) >= str(record.eta):
                return None
        return evidence.of_flag(flag, eta)
    before = earlier[0]
    if not (record.eta and before.eta and record.eta > before.eta):
        return None
    old = Words(day(before.eta), records.result(before).fields["eta"].quote)
    reason = f"Arrives {plural((record.eta - before.eta).days, 'day')} later."
    return Point(reason, record.reference or "", Words(day(record.eta), eta.quote), old)
