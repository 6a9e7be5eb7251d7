"""What reviewers do, shared by the pages, the API and the terminal."""
