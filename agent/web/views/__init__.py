"""What the templates show, worked out from records and mail."""
