"""Devices in software, a module for each type. See docs/protocols.md."""
