"""The tables. Importing this package registers all of them."""

from storage.models import digests, erp, mail, operation, records, review

__all__ = ["digests", "erp", "mail", "operation", "records", "review"]
