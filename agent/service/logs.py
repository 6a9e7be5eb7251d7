"""Log lines for people on a terminal, and JSON for machines. Neither holds a mail's words."""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime

from config.settings.service import ServiceSettings

_OURS = ("agent", "config", "connectors", "rules", "storage")
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {
            "time": moment,
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.name.startswith(_OURS):
            line |= {name: value for name, value in vars(record).items() if name not in _STANDARD}
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own text often quotes its input, so only its type and its path are logged.
            frames = traceback.extract_tb(error.__traceback__)[-8:]
            line["error"] = type(error).__name__
            line["trace"] = " < ".join(f"{frame.filename}:{frame.lineno}" for frame in reversed(frames))
        if self._as_json:
            return json.dumps(line, default=str)
        words = " ".join(line[name] for name in ("time", "level", "message", "error", "trace") if name in line)
        return "".join(letter if letter.isprintable() else " " for letter in words)


class _Handler(logging.Handler):
    """Looks up standard error for each line, since a progress bar replaces it for a while."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            print(self.format(record), file=sys.stderr, flush=True)
        except (OSError, ValueError, TypeError):
            self.handleError(record)


_HANDLER = _Handler()


def configure(settings: ServiceSettings, *, quiet: bool = False) -> None:
    """Other libraries log warnings only, because their lower levels hold requests, mail and tokens."""
    _HANDLER.setFormatter(Formatter(settings.log_format == "json" if settings.log_format else not sys.stderr.isatty()))
    logging.getLogger().addHandler(_HANDLER)
    for name in _OURS:
        logging.getLogger(name).setLevel("WARNING" if quiet else settings.log_level.upper())
