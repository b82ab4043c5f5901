"""Oddly: a small language for exact probability."""
