"""Cookies, storage, saved logins and emulation."""
