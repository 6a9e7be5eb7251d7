import mailbox
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx

from tests.support import inbox
from tests.support.program import Program, quoteproof, until


def ingest(*mails):
    Path("mail").mkdir(exist_ok=True)
    for index, raw in enumerate(mails):
        Path(f"mail/{index}.eml").write_bytes(raw)
    return quoteproof("ingest", "mail")


def test_ingest_takes_folders_and_mbox_once_and_names_a_missing_file():
    assert ingest(inbox.request(1), inbox.auto_reply(2)).out == "2 stored, 0 already there: 1 ignored, 1 verified.\n"
    box = mailbox.mbox("old.mbox")
    for number in (1, 3):
        box.add(inbox.request(number))
    box.close()
    done = quoteproof("ingest", "gone.eml", "old.mbox")
    assert done == (
        1,
        "1 stored, 1 already there: 1 verified.\n",
        "quoteproof: Cannot read gone.eml: No such file or directory.\n",
    )


def test_list_filters_and_keeps_a_senders_text_harmless():
    ingest(inbox.request(1), inbox.injection(2), inbox.mail(3, "Lunch?", "=?utf-8?q?[red]=1B[2J?="))
    assert [line["id"] for line in quoteproof("list", "--json").lines] == [3, 2, 1]
    assert [line["id"] for line in quoteproof("list", "--state", "Review", "--json").lines] == [2]
    assert [line["id"] for line in quoteproof("list", "--search", "gdyn", "--json").lines] == [1]
    table = quoteproof("list").out
    assert "[red]" in table and "\x1b" not in table


def test_show_puts_each_value_beside_its_quote():
    ingest(inbox.request(1), inbox.revision(2, of=1, quantity=350))
    assert re.search(r"quantity +verified +200.*“.*200 pcs", quoteproof("show", 1).out)
    [shown] = quoteproof("show", 1, "--json").lines
    assert (shown["state"], shown["versions"]) == ("superseded", [1, 2])
    assert quoteproof("show", 7) == (1, "", "quoteproof: There is no mail 7.\n")


def test_status_counts_mail_and_fails_for_an_unread_mailbox():
    ingest(inbox.request(1))
    assert "Mail: 1 verified" in quoteproof("status").out
    box = {"HOST": "127.0.0.1", "USERNAME": "sales", "PASSWORD": "secret"}
    done = quoteproof("status", "--json", env={f"QUOTEPROOF_MAILBOX__{name}": value for name, value in box.items()})
    assert (done.status, done.lines[0]["problems"]) == (1, ["sales at 127.0.0.1 has never been read."])


def test_retry_rescues_ignored_mail():
    ingest(inbox.request(1, headers="Auto-Submitted: auto-replied\n"))
    assert quoteproof("retry", 1).err == "quoteproof: Mail 1 has not failed.\n"
    assert "Unknown kind" in quoteproof("retry", 1, "--kind", "tender").err
    assert "HX-1001" in quoteproof("retry", 1, "--kind", "rfq").out


def test_replay_shows_what_a_new_rule_would_hold():
    ingest(inbox.request(1), inbox.request(2, quantity=90_000))
    assert quoteproof("replay").out == "0 of 2 records would change.\n"
    Path("schemas").mkdir()
    Path("schemas/rfq.toml").write_text(
        'kind = "rfq"\n[[rules]]\nfield = "items.quantity"\nmax = 1000\nreason = "Too many."\n'
    )
    done = quoteproof("replay", env={"QUOTEPROOF_DESK__SCHEMAS": "schemas"})
    assert "Mail 2, route: verified -> review" in done.out
    assert done.out.endswith("1 of 2 records would change.\n")


def test_backup_restore_and_copy_keep_the_export(database_url):
    ingest(inbox.request(1), inbox.injection(2))
    restored, copied = {"QUOTEPROOF_DATA_DIR": "restored"}, {"QUOTEPROOF_DATABASE_URL": database_url}
    assert quoteproof("backup", "mail.backup").out == "Saved 2 mails in mail.backup.\n"
    assert quoteproof("restore", "mail.backup", env=restored).out == "Restored 2 mails.\n"
    assert quoteproof("copy", database_url).out.startswith("Copied 2 mails.")
    assert quoteproof("export").out == quoteproof("export", env=restored).out == quoteproof("export", env=copied).out


def test_a_worker_refuses_sqlite():
    done = quoteproof("worker")
    assert (done.status, "PostgreSQL" in done.err) == (2, True)


def test_the_demo_can_be_repeated_and_leaves_the_users_own_data_alone(tmp_path):
    env = {"QUOTEPROOF_DATABASE_URL": "sqlite:///real.db", "QUOTEPROOF_ERP__KIND": "not even valid"}
    for _ in range(2):
        done = quoteproof("demo", "--folder", "demo", env=env)
        states = re.findall(r"(?m)^ ?\d+ +(\w+) +(?:rfq|shipping|other) ", done.out)
        assert states == [*["verified"] * 3, "superseded", "review", "review", "verified", "ignored", "ignored"]
    assert "350" in Path("demo/digest.html").read_text()
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]


def test_the_demo_serves_its_pages_with_a_sign_in():
    with Program("demo", "--serve", env={}) as demo:
        url = until(lambda: re.search(r"pages: (\S+)\nSign in as demo", demo.log))[1]
        assert "password" in httpx.get(url, follow_redirects=True, trust_env=False).text
        assert demo.end(signal.SIGINT) == 0


def test_help_imports_no_heavy_library():
    program = "from agent.cli import main; main()"
    done = subprocess.run([sys.executable, "-X", "importtime", "-c", program, "--help"], capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "ingest" in done.stdout and "typer" in imported
    assert not imported & {"sqlalchemy", "langgraph", "openai", "fastapi", "pydantic", "alembic", "httpx"}
