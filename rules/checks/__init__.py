"""The checks that every proposed value goes through."""
