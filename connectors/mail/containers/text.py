"""A mail saved or pasted as text. It may start with "Subject:" and other header lines, in any language we know."""

from email.utils import format_datetime

from connectors.mail.body import dates, lines, openers
from connectors.mail.body.layout import clean
from connectors.mail.message import Body, Mail, decode_text


def read(data: bytes) -> Mail:
    text = clean(decode_text(data))
    top = lines.split(text[:20_000])
    end, fields = openers.block(top, 0)
    if not ("subject" in fields or "@" in fields.get("from", "")) or top[0].depth:
        return Mail(bodies=[Body(text)])
    # Below a lone subject, "Date:" and "To:" are as likely to be the request's own.
    if "from" not in fields and openers.block(top[:1], 0)[1].get("subject"):
        end, fields = openers.block(top[:1], 0)
    if moment := dates.read(fields.pop("date", "")):
        fields["date"] = format_datetime(moment)
    return Mail(list(fields.items()), [Body(text[top[end - 1].end :].lstrip("\n"))])
