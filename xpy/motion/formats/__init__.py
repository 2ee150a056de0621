"""The readers and writers of motion files."""
