"""Reruns the first paper: which of several known people is in a clip."""
