"""The frame loop, which joins inputs, world and outputs."""
