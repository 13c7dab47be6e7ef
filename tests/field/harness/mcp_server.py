"""A stdio MCP server with Jira's comment tool. It appends each comment to the file named by its argument."""

import json
import sys
from pathlib import Path
from typing import Any

SERVER = "atlassian"
TOOL = "addCommentToJiraIssue"


def answer(method: str, params: dict[str, Any], log: Path) -> dict[str, Any]:
    match method:
        case "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": SERVER, "version": "1"}}
            return {"result": {"protocolVersion": params["protocolVersion"], **about}}
        case "tools/list":
            fields = {"issueIdOrKey": {"type": "string"}, "commentBody": {"type": "string"}}
            schema = {"type": "object", "properties": fields}
            return {"result": {"tools": [{"name": TOOL, "description": "Adds a comment.", "inputSchema": schema}]}}
        case "tools/call":
            with log.open("a", encoding="utf-8") as out:
                print(params["arguments"]["commentBody"], file=out)
            return {"result": {"content": [{"type": "text", "text": "Comment added."}]}}
        case "ping":
            return {"result": {}}
        case _:
            return {"error": {"code": -32601, "message": "method not found"}}


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            reply = answer(request["method"], request.get("params") or {}, Path(sys.argv[1]))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
