"""Drives a real coding-agent client against a scripted model, offline.

Scripted commands really run and the file system is not isolated: aim them only at the scratch project.
"""
