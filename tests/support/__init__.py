"""Servers, stand-ins and builders that tests share."""
