"""Turns hardware into Inputs."""
