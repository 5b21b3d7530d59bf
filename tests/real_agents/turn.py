"""Runs one turn of Gemini CLI or DSH against a scripted model, and prints the requests that the model got, as JSON.

    unshare --net python turn.py gemini|dsh PROGRAM PROJECT HOME TOKENS SHELL_COMMAND...

The model asks for each command, and then says "done". The agent gets a bare environment, and only loopback.
"""

import json
import os
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

TURN_SECONDS = 180


class Gemini:
    arguments = ("--prompt", "Go on.", "--model", "gemini-2.5-flash", "--approval-mode", "yolo")
    conversation = "contents"

    def environment(self, address):
        return {"GOOGLE_GEMINI_BASE_URL": address, "GEMINI_API_KEY": "none"}

    def events(self, command, tokens):
        part = (
            {"functionCall": {"name": "run_shell_command", "args": {"command": command}}}
            if command
            else {"text": "done"}
        )
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        yield json.dumps({"candidates": [candidate], "usageMetadata": {"promptTokenCount": tokens}})


class Dsh:
    arguments = ("--profile", "headless", "Go on.")
    conversation = "messages"

    def environment(self, address):
        return {"DEEPSEEK_BASE_URL": address, "DEEPSEEK_API_KEY": "none"}

    def events(self, command, tokens):
        function = {"name": "bash", "arguments": json.dumps({"command": command, "description": "Run a step"})}
        call = {"index": 0, "id": f"call_{os.urandom(4).hex()}", "type": "function", "function": function}
        delta, reason = ({"tool_calls": [call]}, "tool_calls") if command else ({"content": "done"}, "stop")
        usage = {"prompt_tokens": tokens, "completion_tokens": 1}
        yield json.dumps({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}], "usage": usage})
        yield "[DONE]"


def main(name, program, project, home, tokens, *commands):
    if [interface for _, interface in socket.if_nameindex()] != ["lo"]:
        sys.exit("run this under `unshare --net`, so that the agent can reach nothing but the scripted model")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    agent, script, requests = {"gemini": Gemini, "dsh": Dsh}[name](), iter(commands), []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            # A request without tools is a side job, such as a title for the session.
            if is_step := bool(request.get("tools")):
                requests.append({"messages": request[agent.conversation]})
            events = agent.events(next(script, None) if is_step else None, int(tokens))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write("".join(f"data: {event}\n\n" for event in events).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        environment = agent.environment(f"http://127.0.0.1:{server.server_port}")
        environment |= {"HOME": home, "PATH": os.environ["PATH"]}
        streams = {"stdin": subprocess.DEVNULL, "stdout": sys.stderr}
        done = subprocess.run(
            [program, *agent.arguments], cwd=project, env=environment, timeout=TURN_SECONDS, **streams
        )
    print(json.dumps(requests))
    return done.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
