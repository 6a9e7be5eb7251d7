"""Lays content out as text and HTML, and wraps it as a mail that nothing answers or reads back in."""

import re
import textwrap
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from agent.digest.content import Content, time


@dataclass(frozen=True)
class Letter:
    subject: str
    text: str
    html: str

    def as_mail(self, kind: str, token: str, sender: str, recipients: list[str], moment: datetime) -> EmailMessage:
        message = EmailMessage(SMTP.clone(cte_type="7bit"))
        message["From"] = Address("Quoteproof", addr_spec=sender)
        message["To"] = ", ".join(recipients)
        message["Subject"] = self.subject
        message["Date"] = moment
        message["Message-ID"] = f"<quoteproof-{token}@{sender.rpartition('@')[2]}>"
        message["X-Quoteproof"] = kind
        message["Auto-Submitted"] = "auto-generated"
        message["X-Auto-Response-Suppress"] = "All"  # Exchange heeds only this one.
        message.set_content(self.text)
        message.add_alternative(self.html, subtype="html")
        return message


def write(content: Content) -> Letter:
    """The subject holds only our words and counts, never a sender's."""
    summaries = [section.summary for section in content.sections] or ["nothing needs you"]
    values = {**vars(content), "summaries": summaries, "when": time(content.moment)}
    text, html = (_templates().get_template(f"letter.{form}").render(values) for form in ("txt", "html"))
    return Letter(f"Quoteproof: {', '.join(summaries)}", text, re.sub(r"\n\s*", "\n", html))


def clip(text: str, length: int) -> str:
    """A sender's words on one short line, without control characters, and with no address made to be clicked."""
    line = " ".join(text[: length * 10].split())
    line = "".join(character for character in line if unicodedata.category(character) not in ("Cc", "Cf", "Cs"))
    line = re.sub(r"(?i)\b(www)\.", r"\1[.]", line)
    line = re.sub(r"://\S*", lambda found: "[:]" + found[0][1:].replace(".", "[.]"), line)
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def _whole(phrase: str) -> str:
    """Keeps a date or a count on one line."""
    return phrase.replace(" ", "\N{NO-BREAK SPACE}") if len(phrase) <= 20 else phrase


def _wrap(text: str, lead: str) -> str:
    return textwrap.TextWrapper(76, lead, " " * len(lead), break_long_words=False, break_on_hyphens=False).fill(text)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(clip=clip, whole=_whole, wrap=_wrap)
    return templates
