"""The steps that run unattended, and what schedules them."""
