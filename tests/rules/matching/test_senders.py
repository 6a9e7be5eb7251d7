import pytest

from config.settings import Settings
from rules.document import Address, Document
from rules.matching.senders import is_free_mail, keys_of, sender_of

BUYER = ["ines@nordwind.example", "@nordwind.example"]
MAILBOX = {"host": "localhost", "username": "rfq@hafen.example", "password": "x"}


def keys(sender, forwarded=None, to="rfq@hafen.example", **settings):
    document = Document(
        sender=Address(sender), forwarded_from=forwarded and Address(forwarded), recipients=[Address(to)]
    )
    return sender_of(document, Settings(**settings)).keys


def test_a_sender_is_known_by_address_and_then_by_company_domain():
    assert keys("Ines@Nordwind.example") == BUYER


@pytest.mark.parametrize("domain", ["gmail.com", "yahoo.co.uk", "hotmail.com.br", "gmx.de", "163.com", "qq.com"])
def test_a_free_mail_domain_names_nobody(domain):
    assert keys(f"jo@{domain}") == [f"jo@{domain}"]


def test_a_company_whose_name_starts_like_a_provider_is_a_company():
    assert not is_free_mail("live.nordwind.de")


@pytest.mark.parametrize("settings", [{}, {"mailbox": MAILBOX}, {"desk": {"own_domains": "Hafen.example"}}])
def test_only_a_colleagues_forward_names_its_author(settings):
    assert keys("tom@hafen.example", BUYER[0], **settings) == BUYER
    assert keys("eve@other.example", BUYER[0], **settings) == ["eve@other.example", "@other.example"]
    assert keys("tom@hafen.example", **settings) == []


def test_writing_to_oneself_does_not_make_one_a_colleague():
    assert BUYER[0] not in keys("eve@other.example", BUYER[0], to="eve@other.example", mailbox=MAILBOX)


def test_sharing_a_free_mail_provider_with_the_desk_does_not_make_one_a_colleague():
    assert keys("eve@gmail.com", BUYER[0], mailbox=MAILBOX | {"username": "desk@gmail.com"}) == ["eve@gmail.com"]


def test_addresses_are_read_as_people_type_them():
    typed = ['"Berg, Ines" <Ines@Nordwind.example>; mailto:jo@gmail.com', "baltic.example", "*@ost.example", "n/a"]
    assert keys_of(typed) == {*BUYER, "jo@gmail.com", "@baltic.example", "@ost.example"}
