"""The outside world: mailboxes, file formats, the model, SMTP and ERPs."""
