from unittest import TestCase

import scenarios
from harness.clients import Codex


class WithoutHook(scenarios.WithoutHook, TestCase):
    client = Codex()


class Gates(scenarios.Gates, TestCase):
    client = Codex()


class Workflow(scenarios.Workflow, TestCase):
    client = Codex()
