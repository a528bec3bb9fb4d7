"""The four model APIs: how each streams a reply, and where its requests carry tool results."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

Json = dict[str, Any]

LAST_WORDS = "Done."


@dataclass(frozen=True)
class Call:
    """A tool call as the model makes it."""

    tool: str
    # A string is the input of a free-form tool, such as Codex's `apply_patch`.
    arguments: Json | str
    namespace: str | None = None


class Wire(Protocol):
    # Part of the address of a request for the next turn.
    endpoint: str

    def events(self, call: Call | None, call_id: str) -> list[Json]:
        """The stream that makes a call, or that ends the turn."""

    def results(self, request: Json) -> Iterator[tuple[str, object]]:
        """Each tool result in a request, by call id."""


class AnthropicMessages:
    endpoint = "/v1/messages"

    def events(self, call: Call | None, call_id: str) -> list[Json]:
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "mock"}
        if call:
            block: Json = {"type": "tool_use", "id": call_id, "name": call.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": LAST_WORDS}
        return [
            {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]

    def results(self, request: Json) -> Iterator[tuple[str, object]]:
        for message in request["messages"]:
            for block in message["content"]:
                if isinstance(block, dict) and block["type"] == "tool_result":
                    yield block["tool_use_id"], block.get("content")


class OpenAiResponses:
    endpoint = "/v1/responses"

    def events(self, call: Call | None, call_id: str) -> list[Json]:
        item: Json
        if call is None:
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": LAST_WORDS}]}
        elif isinstance(call.arguments, str):
            item = {"type": "custom_tool_call", "call_id": call_id, "name": call.tool, "input": call.arguments}
        else:
            item = {"type": "function_call", "call_id": call_id, "name": call.tool, "namespace": call.namespace}
            item["arguments"] = json.dumps(call.arguments)
        response = {"id": f"resp_{call_id}"}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]

    def results(self, request: Json) -> Iterator[tuple[str, object]]:
        for item in request["input"]:
            if item.get("type", "").endswith("_call_output"):
                yield item["call_id"], item["output"]


class OpenAiChat:
    endpoint = "/v1/chat/completions"

    def events(self, call: Call | None, call_id: str) -> list[Json]:
        delta: Json = {"role": "assistant", "content": LAST_WORDS}
        if call:
            function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
            tool_call = {"index": 0, "id": call_id, "type": "function", "function": function}
            delta = {"role": "assistant", "tool_calls": [tool_call]}
        choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        chunk = {"id": f"chat_{call_id}", "object": "chat.completion.chunk", "created": 0, "model": "mock"}
        return [{**chunk, "choices": [choice], "usage": usage}]

    def results(self, request: Json) -> Iterator[tuple[str, object]]:
        for message in request["messages"]:
            if message["role"] == "tool":
                yield message["tool_call_id"], message["content"]


class GeminiContent:
    endpoint = ":streamGenerateContent"

    def events(self, call: Call | None, call_id: str) -> list[Json]:
        part: Json = {"text": LAST_WORDS}
        if call:
            part = {"functionCall": {"id": call_id, "name": call.tool, "args": call.arguments}}
        candidate = {"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 1, "totalTokenCount": 2}}]

    def results(self, request: Json) -> Iterator[tuple[str, object]]:
        for content in request["contents"]:
            for part in content["parts"]:
                if result := part.get("functionResponse"):
                    yield result["id"], result["response"]


def stream(wire: Wire, call: Call | None, call_id: str) -> str:
    """A whole reply as server-sent events."""
    text = ""
    for event in wire.events(call, call_id):
        name = f"event: {event['type']}\n" if "type" in event else ""
        text += f"{name}data: {json.dumps(event)}\n\n"
    return text + ("data: [DONE]\n\n" if isinstance(wire, OpenAiChat) else "")
