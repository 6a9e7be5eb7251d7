import pytest

from rules.document import Address, Document
from storage import mail, records

RAW = b"From: a@b.example\nMessage-ID: <1@b.example>\nSubject: RFQ for\n bolts\n\n200 pcs\n"


def store_all(desk, *raws):
    with desk.database.transaction() as session:
        return [mail.store(session, raw, "mail.eml", Document()) is not None for raw in raws]


def test_another_delivery_of_a_mail_is_not_stored(any_desk):
    relayed = b"Received: from relay\n by us\nDelivered-To: quotes@seller.example\nX-Spam-Score: 1\n" + RAW
    refolded = RAW.replace(b"for\n bolts", b"for bolts").replace(b"Message-ID", b"Message-Id")
    copies = [RAW, relayed, RAW.replace(b"\n", b"\r\n"), refolded, RAW + b"\n"]
    assert store_all(any_desk(), RAW, *copies) == [True] + [False] * 5


def test_different_mails_with_one_message_id_are_all_kept(any_desk):
    others = [RAW.replace(b"200", b"350"), RAW.replace(b"bolts", b"nuts"), RAW.replace(b"a@b", b"c@b")]
    assert all(store_all(any_desk(), RAW, *others))


@pytest.mark.parametrize("head", [b"", b"Subject: RFQ\n", b"From: Leeds\nDate: Monday\n"])
def test_notes_whose_lines_look_like_headers_are_told_apart(head):
    assert mail.fingerprint(head + b"Quantity: 200\n\nThanks") != mail.fingerprint(head + b"Quantity: 350\n\nThanks")


def test_characters_that_a_database_refuses_do_not_lose_the_mail(any_desk):
    envelope = Document(subject="a\0b\udcff", sender=Address("x\0@y.example"))
    with any_desk().database.transaction() as session:
        message_id = mail.store(session, b"\0\xff", "caf\udce9.eml", envelope)
        assert records.message(session, message_id).subject == "ab?"
        assert mail.raw(session, message_id) == b"\0\xff"


def test_mail_of_which_only_headers_came_cannot_be_retried_into_an_empty_record(any_desk):
    with any_desk().database.transaction() as session:
        message_id = mail.store(session, RAW, "mail.eml", Document(), cause="Too large.")
        with pytest.raises(records.Conflict, match="Only the headers"):
            mail.retry(session, message_id, "ines")
