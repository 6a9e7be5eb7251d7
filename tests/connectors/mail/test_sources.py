import mailbox

import pytest

from config.errors import QuoteproofError
from connectors.mail.sources import messages
from tests.support.mail import eml

MAILS = [eml("From now on 500 pcs.\nFrom stock, please."), eml("20 nuts")]


@pytest.mark.parametrize("kind", [mailbox.mbox, mailbox.Maildir])
def test_a_mailbox_gives_each_message_unchanged(tmp_path, kind):
    box = kind(tmp_path / "box")
    for raw in MAILS:
        box.add(raw)
    box.close()
    found = dict(messages(tmp_path / "box"))
    assert sorted(found.values()) == sorted(MAILS)


def test_a_maildirs_subfolders_are_read_and_its_own_files_are_not(tmp_path):
    mailbox.Maildir(tmp_path / "box").add_folder("Quotes").add(MAILS[0])
    (tmp_path / "box" / "dovecot-uidlist").write_text("3 V1")
    assert [raw for _, raw in messages(tmp_path / "box")] == MAILS[:1]


def test_a_folder_is_read_in_order_without_labels_and_hidden_files(tmp_path):
    (tmp_path / "in" / "sub").mkdir(parents=True)
    for name in ("b.eml", "a.txt", "a.json", ".DS_Store", "sub/c.msg"):
        (tmp_path / "in" / name).write_text("From stock, please.")
    assert [name for name, _ in messages("in")] == ["in/a.txt", "in/b.eml", "in/sub/c.msg"]


def test_a_missing_path_is_named():
    with pytest.raises(QuoteproofError, match=r"Cannot read gone\.eml: No such file"):
        list(messages("gone.eml"))
