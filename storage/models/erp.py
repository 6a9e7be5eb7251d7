"""The outbox, and what is known of the ERP."""
