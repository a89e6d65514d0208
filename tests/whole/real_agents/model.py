"""A scripted model on loopback that speaks the APIs of both Codex and Claude Code."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

_numbers = itertools.count(1)


class Call(NamedTuple):
    """A tool call. An MCP tool is `mcp__<server>__<tool>`. The arguments of apply_patch are its text."""

    tool: str
    arguments: dict | str


class Shell(NamedTuple):
    """A command for the agent's shell tool, whatever that agent calls it."""

    command: str


class Request:
    """One request to the model. `"words" in request` searches all of its text."""

    def __init__(self, agent, body):
        self.agent, self.body = agent, body
        self.text = "\n".join(_strings(body))

    def __contains__(self, words):
        return words in self.text

    @property
    def tool_results(self):
        """The text of each tool result in the conversation so far."""
        if self.agent == "codex":
            results = [item["output"] for item in self.body["input"] if "output" in item]
        else:
            blocks = [block for each in self.body["messages"] for block in _blocks(each["content"])]
            results = [block["content"] for block in blocks if block["type"] == "tool_result"]
        return ["\n".join(block.get("text", "") for block in _blocks(result)) for result in results]


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


class MockModel:
    """Answers each request with the next reply of its script, and with "Done." past its end.

    A reply is a text, a Call, a Shell, or a function from the Request to one of those.
    """

    def __init__(self):
        self.requests = []
        self._script = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def script(self, *replies):
        """Start afresh: forget earlier requests and what was left of the earlier script."""
        self.requests, self._script = [], list(replies)

    def answer(self, request):
        self.requests.append(request)
        reply = self._script.pop(0) if self._script else "Done."
        reply = reply(request) if callable(reply) else reply
        return _codex_events(reply) if request.agent == "codex" else _claude_events(reply, request)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        agent = {"/v1/responses": "codex", "/v1/messages": "claude"}.get(self.path.partition("?")[0])
        if not agent:
            self.send_error(404)
            return
        events = self.server.model.answer(Request(agent, json.loads(data)))
        stream = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)

    def log_message(self, *_):
        pass


def _codex_events(reply):
    number = next(_numbers)
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": {"id": f"response_{number}"}},
        {"type": "response.output_item.done", "item": _codex_item(reply, f"item_{number}")},
        {"type": "response.completed", "response": {"id": f"response_{number}", "usage": usage}},
    ]


def _codex_item(reply, name):
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        return {"type": "message", "role": "assistant", "id": name, "content": content}
    call = Call("exec_command", {"cmd": reply.command}) if isinstance(reply, Shell) else reply
    if isinstance(call.arguments, str):
        return {"type": "custom_tool_call", "call_id": name, "name": call.tool, "input": call.arguments}
    namespace, _, tool = call.tool.rpartition("__")
    item = {"type": "function_call", "call_id": name, "name": tool, "arguments": json.dumps(call.arguments)}
    return item | ({"namespace": namespace} if namespace else {})


def _claude_events(reply, request):
    number = next(_numbers)
    if isinstance(reply, str):
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
    else:
        call = Call("Bash", {"command": reply.command}) if isinstance(reply, Shell) else reply
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call.tool, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}, "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message | {"model": request.body["model"]}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]
