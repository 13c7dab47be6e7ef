"""Runs a client from start to exit, and plays its user."""

import json
import os
import signal
import socket
import subprocess
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .clients import Client
from .model import Json, Model, Step
from .model_server import serve
from .project import Project

TIMEOUT_SECONDS = 120


@dataclass
class Run:
    """What the model was told, and what the user was asked."""

    # Before the first step.
    opening: str
    # In answer to each step, by its name. Empty for a stop that ended the run.
    after: dict[str, str]
    everything: str
    # Requests that came when the script was over: a held stop that the script did not expect.
    extra_turns: int
    permission_prompts: list[Json]


def drive(client: Client, project: Project, script: dict[str, Step], folder: Path | None = None) -> Run:
    """Fails unless the client plays the whole script and exits cleanly in time."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("the network is not isolated; start the tests with tests/field/run")
    model, folder = Model(list(script.values())), folder or project.root
    log = project.scratch / "client.log"
    with serve(model) as url, log.open("a", encoding="utf-8", buffering=1) as output:
        launch = client.launch(project, folder, url)
        with subprocess.Popen(
            [project.clients / client.name, *launch.args],
            cwd=folder,
            env=project.env | launch.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=output,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            timer = threading.Timer(TIMEOUT_SECONDS, end_group, [process])
            timer.start()
            try:
                asked = converse(process, launch.prompts, output)
                process.wait()
            finally:
                timer.cancel()
                end_group(process)

    if process.returncode != 0 or len(model.heard) < len(script):
        ending = "was killed" if process.returncode == -signal.SIGKILL else f"exited with {process.returncode}"
        tail = log.read_text(encoding="utf-8", errors="replace")[-4000:]
        raise AssertionError(f"{client.name} {ending} after {len(model.heard)} of {len(script)} steps:\n{tail}")
    return Run(
        opening=model.heard[0],
        after=dict(zip(script, [*model.heard[1:], ""], strict=False)),
        everything="\n".join(model.heard),
        extra_turns=len(model.heard) - len(script),
        permission_prompts=asked,
    )


def end_group(process: subprocess.Popen[str]) -> None:
    # Not `poll`: a client that has exited may have left a child that holds its output open.
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def converse(process: subprocess.Popen[str], prompts: Iterable[str], output: IO[str]) -> list[Json]:
    """Sends the prompts and approves what the user is asked, in Claude Code's protocol. Returns the questions."""
    stdin, stdout = process.stdin, process.stdout
    assert stdin and stdout
    pending = iter(prompts)
    asked: list[Json] = []

    def send(message: Json | None) -> None:
        # A client that has died is reported by its exit status.
        with suppress(BrokenPipeError):
            if message is None:
                stdin.close()
            else:
                print(json.dumps(message), file=stdin, flush=True)

    def next_prompt() -> None:
        prompt = next(pending, None)
        send({"type": "user", "message": {"role": "user", "content": prompt}} if prompt else None)

    next_prompt()
    for line in stdout:
        output.write(line)
        match parse(line):
            case {"type": "result"}:
                next_prompt()
            case {"type": "control_request", "request_id": request_id, "request": request}:
                asked.append(request)
                verdict = {"behavior": "allow", "updatedInput": request["input"]}
                response = {"subtype": "success", "request_id": request_id, "response": verdict}
                send({"type": "control_response", "response": response})
    return asked


def parse(line: str) -> Json | None:
    try:
        event = json.loads(line)
    except ValueError:
        return None
    return event if isinstance(event, dict) else None
