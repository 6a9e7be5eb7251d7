"""The errors that Quoteproof raises on purpose. Each message is one line that names the cause."""


class QuoteproofError(Exception):
    """An input or a service failed. The command line exits with 1."""


class SettingsError(QuoteproofError):
    """Wrong usage, settings or schema files. The command line exits with 2."""


class ServiceError(QuoteproofError):
    """An outside service failed. A permanent fault will not pass by waiting."""

    def __init__(self, message: str, *, permanent: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.permanent = permanent
        self.retry_after = retry_after
