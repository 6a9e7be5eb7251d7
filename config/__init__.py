"""Settings, document schemas and word lists."""

VERSION = "0.1.0"
