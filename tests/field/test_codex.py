from unittest import TestCase

import scenarios
from harness.clients import Codex


class WithoutHook(scenarios.WithoutHook, TestCase):
    client = Codex()


class Gates(scenarios.Gates, TestCase):
    client = Codex()


class Workflow(scenarios.Workflow, TestCase):
    client = Codex()


class PullRequest(scenarios.PullRequest, TestCase):
    client = Codex()
    # It reports no exit status, so only checks that are joined to the command with `&&` count.
    opened = ("joined",)
