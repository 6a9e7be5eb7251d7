"""The flow, the readers, the service, digests, the review pages and the command line."""
