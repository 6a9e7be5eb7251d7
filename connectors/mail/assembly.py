"""Walks a mail, its attachments and what is inside them, and collects one Document."""

import hashlib
import logging
import mimetypes
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from config.errors import QuoteproofError
from config.settings.limits import MB, LimitSettings
from connectors.mail import headers, jobs, kinds
from connectors.mail.body import dates, layout
from connectors.mail.containers import archive, mime, rtf, text, tnef
from connectors.mail.kinds import Kind
from connectors.mail.message import Body, File, Mail, Refused, decode_text
from connectors.mail.sandbox import Sandbox, cause
from rules.document import Address, Attachment, Document, Mark, Part, Zone
from rules.thread import party

T = TypeVar("T")
log = logging.getLogger(__name__)

# Below these sizes the worst input costs a second or so, and a child process would cost ordinary mail more.
_SMALL_MAIL = 500_000
_SMALL_BODY = 60_000
_GARBLED = "some of its text is not in the character set that it names"
_SEVERAL = "it forwards mails from several companies, which are not one request"
_MAILS = (Kind.MIME, Kind.OUTLOOK, Kind.TNEF)
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Assembly:
    def __init__(self, limits: LimitSettings, reading: bool = True) -> None:
        """With `reading` off, files are only unpacked and listed."""
        self.document = Document()
        self.contents: list[bytes] = []  # Of each of the document's attachments.
        self._limits = limits
        self._reading = reading
        self._sandbox = Sandbox(limits.parse_seconds, limits.parse_memory_mb)
        self._room = limits.unpacked_mb * MB
        self._characters = 0
        self._attached_domain = ""

    def add(self, file: File) -> None:
        """Takes in the outermost file."""
        try:
            kind = kinds.of(file)
            if kind is Kind.MIME and len(file.data) > _SMALL_MAIL:
                self.document = headers.describe(mime.head(file.data))
            if len(file.data) > self._limits.mail_mb * MB:
                raise Refused(f"it is larger than {self._limits.mail_mb} MB (limits.mail_mb)")
            if not file.data.strip():
                raise Refused("it is empty")
            mail = self._outermost(file, kind)
            self.document = headers.describe(mail.headers)
            self._mail(mail, self.document, None, 0)
        except Exception as error:
            self.document.problems.append(_cause(error))
            if not self.document.headers and kinds.of(file) is Kind.MIME:
                self.document = replace(headers.describe(mime.head(file.data)), problems=self.document.problems)
        parts = {"subject": Part("subject", self.document.subject, "subject"), "body": Part("body", "")}
        self.document.parts = list((parts | {part.id: part for part in self.document.parts}).values())

    def _outermost(self, file: File, kind: Kind) -> Mail:
        if kind in _MAILS:
            return self._open(file, kind)
        if kind is Kind.HTML and not file.name.lower().endswith((".xls", ".doc")):
            return Mail(bodies=[_body(file, kind)])
        if kind is Kind.TEXT and not file.name.lower().endswith((".csv", ".tsv", ".xls", ".xlsx", ".pdf", ".msg")):
            return text.read(file.data)
        return Mail(files=[file])

    def _open(self, file: File, kind: Kind) -> Mail:
        if kind is Kind.MIME:
            return self._run(len(file.data) < _SMALL_MAIL, mime.read, file.data, self._limits)
        return self._sandbox.run(tnef.read if kind is Kind.TNEF else jobs.read_outlook, file.data, self._limits)

    def _run(self, small: bool, function: Callable[..., T], *arguments: object) -> T:
        return function(*arguments) if small else self._sandbox.run(function, *arguments)

    def _mail(self, mail: Mail, envelope: Document, index: int | None, depth: int) -> None:
        """`index` is the attachment that this mail is, if it is one."""
        self._unwrap(mail)
        causes = list(dict.fromkeys(mail.problems))
        try:
            if index is not None:
                self._keep([Part(f"{_part_id(index)}.subject", envelope.subject, "subject")], index)
            laid = self._lay_out(mail.bodies, envelope, index)
            for opener in laid.forwards:
                self._forwarded(opener.author, dates.read(opener.fields.get("date", "")))
            causes += [_GARBLED] * _is_garbled(laid.part)
        except Exception as error:
            causes.append(_cause(error))
        if index is None:
            self.document.problems += causes
        elif causes:
            self.document.attachments[index].problem = causes[0]
        self._files(mail.files, depth)

    def _unwrap(self, mail: Mail) -> None:
        """winmail.dat is the rest of the same mail, not a mail that it forwards."""
        for file in [file for file in mail.files if file.data.startswith(tnef.MAGIC)][:1]:
            try:
                inner = self._open(file, Kind.TNEF)
            except QuoteproofError as error:
                file.problem = cause(error)
                continue
            file.inert = True
            plain = "\n".join(body.plain for body in mail.bodies)
            if any(body.html for body in inner.bodies) and not any(body.html for body in mail.bodies):
                mail.bodies = [Body(plain, inner.bodies[0].html)]
            elif not plain.strip():
                mail.bodies += inner.bodies
            mail.files += inner.files

    def _lay_out(self, bodies: list[Body], envelope: Document, index: int | None) -> layout.Laid:
        bodies = bodies if self._reading else []
        if sum(len(body.plain) for body in bodies) + self._characters > self._limits.characters:
            raise Refused(layout.too_long(self._limits))
        small = sum(len(body.plain) for body in bodies) < _SMALL_BODY and not any(body.html for body in bodies)
        laid = self._run(small, layout.lay_out, bodies, envelope.subject, envelope.sender, self._limits)
        unseen = [replace(laid.unseen, id=f"{_part_id(index)}.plain")] if laid.unseen else []
        self._keep([replace(laid.part, id=_part_id(index)), *unseen], index)
        return laid

    def _keep(self, parts: list[Part], index: int | None) -> None:
        size = sum(len(part.text) for part in parts)
        if self._characters + size > self._limits.characters:
            raise Refused(layout.too_long(self._limits))
        self._characters += size
        self.document.parts += [replace(part, file=index) for part in parts if part.text.strip()]

    def _forwarded(self, author: Address | None, date: datetime | None) -> None:
        document = self.document
        if not author or author.email.lower() == document.sender.email.lower() != "":
            return
        # An outsider who sends our own mail back to us is still the one who asks.
        ours = {recipient.domain for recipient in document.recipients}
        if author.domain in ours and document.sender.domain not in ours:
            return
        # A buyer who passes on a colleague's list is also the one who asks.
        # Outlook gives a colleague's name with no address.
        same_firm = party(author) == party(document.sender) or not author.email
        colleague = same_firm and bool(document.sender.email) and document.sender.domain not in ours
        if colleague or (document.forwarded_from and author.domain == document.sender.domain):
            return
        document.forwarded_from, document.forwarded_date = author, date

    def _files(self, files: list[File], depth: int) -> None:
        attachments = self.document.attachments
        for file in files:
            index = len(attachments)
            if index >= self._limits.files:
                raise Refused(f"the mail holds more than {self._limits.files} files (limits.files)")
            digest = hashlib.sha256(file.data).hexdigest()
            repeated = bool(file.data) and any(earlier.sha256 == digest for earlier in attachments)
            attachments.append(Attachment(_name(file, index), file.media_type, len(file.data), digest, file.problem))
            self.contents.append(file.data)
            # The same file twice, as in a forward that also carries the original, is not two orders.
            if file.inert or file.problem or repeated:
                continue
            try:
                self._file(file, index, depth + 1)
            except Exception as error:
                attachments[index].problem = _cause(error)

    def _file(self, file: File, index: int, depth: int) -> None:
        kind = Kind.OUTLOOK if file.mail else kinds.of(file)
        if kind is Kind.NOTHING or (kind in (Kind.TEXT, Kind.HTML) and kinds.holds_nothing(file)):
            return
        if not file.data.strip():
            if kinds.claims_more(file) or file.name.lower().endswith(".csv"):
                raise Refused("it is empty")
        elif depth > self._limits.nesting:
            raise Refused(f"it is nested more than {self._limits.nesting} deep (limits.nesting)")
        elif kind is Kind.TEXT and len(file.data) > 4 * self._limits.characters:
            raise Refused(layout.too_long(self._limits))
        elif kind in _MAILS:
            self._attached_mail(file.mail or self._open(file, kind), index, depth)
        elif kind in (Kind.HTML, Kind.RTF):
            self._text_file(file, kind, index)
        elif self._office_file(file, index) or kinds.holds_nothing(file):
            return
        elif kind is Kind.ZIP:
            members = self._sandbox.run(archive.read, file.data, self._room, self._limits)
            self._room -= sum(len(member.data) for member in members)
            self._files(members, depth)
        elif kind is Kind.TEXT:
            self._text_file(file, kind, index)
        else:
            raise Refused(kinds.why_unsupported(file))

    def _office_file(self, file: File, index: int) -> bool:
        """Reads it if it is a sheet, a PDF, a Word file or a picture."""
        read = self._sandbox.run(jobs.read_file, file, self._limits, self._reading)
        if read is None:
            return False
        name = _part_id(index)
        ids = [name] if len(read.parts) == 1 else [f"{name}.{at + 1}" for at in range(len(read.parts))]
        self.document.attachments[index].problem = read.problem
        self._keep([replace(part, id=id) for part, id in zip(read.parts, ids, strict=True)], index)
        return True

    def _text_file(self, file: File, kind: Kind, index: int) -> None:
        body = self._sandbox.run(rtf.read, file.data) if kind is Kind.RTF else _body(file, kind)
        laid = self._lay_out([body], Document(), index)
        if kinds.claims_more(file) and not laid.part.tables:
            raise Refused("it is damaged: it holds plain text, not what its name or type says")
        if _is_garbled(laid.part):
            raise Refused(_GARBLED)

    def _attached_mail(self, mail: Mail, index: int, depth: int) -> None:
        self._room -= sum(len(file.data) for file in mail.files)
        if self._room < 0:
            raise Refused(archive.too_big(self._limits))
        envelope = headers.describe(mail.headers)
        if envelope.sender != Address():
            self._forwarded(envelope.sender, envelope.date)
        if depth == 1 and envelope.sender.domain not in ("", self.document.sender.domain):
            if self._attached_domain not in ("", envelope.sender.domain) and _SEVERAL not in self.document.problems:
                self.document.problems.append(_SEVERAL)
            self._attached_domain = envelope.sender.domain
        first = len(self.document.parts)
        try:
            self._mail(mail, envelope, index, depth)
        finally:
            for part in self.document.parts[first:]:
                whole = Mark(0, len(part.text), Zone.FORWARDED)
                part.marks = [whole, *(mark for mark in part.marks if mark.zone is not Zone.FORWARDED)]


def _body(file: File, kind: Kind) -> Body:
    if kind is Kind.HTML:
        return Body(html=decode_text(file.data, file.charset or mime.meta_charset(file.data)))
    return Body(decode_text(file.data, file.charset))


def _is_garbled(part: Part) -> bool:
    return "\ufffd" in part.text and "\ufffd" in part.masked(Zone.QUOTED, Zone.SIGNATURE, Zone.HEADER)


def _part_id(index: int | None) -> str:
    return "body" if index is None else f"attachment-{index + 1}"


def _name(file: File, index: int) -> str:
    """Without folders or control characters, and the same on every parse."""
    name = _UNPRINTABLE.sub("", file.name).replace("\\", "/").rpartition("/")[2].strip(" .")[-255:]
    return name or f"attachment-{index + 1}{mimetypes.guess_extension(file.media_type) or ''}"


def _cause(error: Exception) -> str:
    if not isinstance(error, QuoteproofError):
        log.warning("A parser failed with %s.", type(error).__name__)
    return cause(error)
