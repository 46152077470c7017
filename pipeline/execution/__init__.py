"""Clusters, submitting the task graph, and progress."""
