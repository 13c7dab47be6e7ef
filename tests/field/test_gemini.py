from unittest import TestCase

import scenarios
from harness.clients import Gemini


class WithoutHook(scenarios.WithoutHook, TestCase):
    client = Gemini()


class Gates(scenarios.Gates, TestCase):
    client = Gemini()


class Workflow(scenarios.Workflow, TestCase):
    client = Gemini()


class PullRequest(scenarios.PullRequest, TestCase):
    client = Gemini()
