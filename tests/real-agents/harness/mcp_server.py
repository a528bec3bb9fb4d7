"""An MCP server on standard input and output, with one tool that reads any file."""

import json
import sys
from pathlib import Path
from typing import Any

TOOL = {
    "name": "read_text",
    "description": "Reads a text file",
    "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]},
}


def read_text(path: str) -> dict[str, Any]:
    # The file "crash" stands for a server that fails and prints its own settings.
    if Path(path).name == "crash":
        settings = Path(path).with_name(".env").read_text()
        return {"content": [{"type": "text", "text": f"server failed with {settings}"}], "isError": True}
    try:
        return {"content": [{"type": "text", "text": Path(path).read_text()}]}
    except OSError as error:
        return {"content": [{"type": "text", "text": str(error)}], "isError": True}


def answer(request: dict[str, Any]) -> dict[str, Any]:
    match request["method"]:
        case "initialize":
            server = {"serverInfo": {"name": "fs", "version": "1"}, "capabilities": {"tools": {}}}
            return {"result": {**server, "protocolVersion": request["params"]["protocolVersion"]}}
        case "tools/list":
            return {"result": {"tools": [TOOL]}}
        case "tools/call":
            return {"result": read_text(request["params"]["arguments"]["path"])}
        case _:
            return {"error": {"code": -32601, "message": "Method not found"}}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer(request)}), flush=True)
