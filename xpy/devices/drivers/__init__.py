"""The built-in drivers, a module for each type. See docs/protocols.md."""
