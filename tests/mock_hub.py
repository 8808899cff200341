"""As much of the Hugging Face Hub as pushing and downloading need, served on loopback."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


@dataclass
class Repo:
    private: bool
    kind: str = "model"
    files: dict[str, bytes] = field(default_factory=dict)
    hardware: str | None = None

    @property
    def sha(self):
        # Python remembers the hash of bytes, so a large repo is not read again on every request.
        return hashlib.sha1(repr(sorted((name, hash(data)) for name, data in self.files.items())).encode()).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, body, status=200, headers=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        api = re.fullmatch(r"/api/(?:model|space|dataset)s/([^/]+/[^/]+)(?:/(revision|tree)/.*)?", path)
        download = re.fullmatch(r"(?:/spaces|/datasets)?/([^/]+/[^/]+)/resolve/[^/]+/(.+)", path)
        match = api or download
        repo = self.server.repos.get(match[1]) if match else None
        if repo is None:
            return self.reply({"error": "no such repo"}, 404, {"X-Error-Code": "RepoNotFound"})
        if api and api[2] == "tree":
            return self.reply(
                [
                    {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
                    for name, data in repo.files.items()
                ]
            )
        if api:
            siblings = [{"rfilename": name} for name in repo.files]
            return self.reply({"id": api[1], "sha": repo.sha, "private": repo.private, "siblings": siblings})
        data = repo.files.get(download[2])
        if data is None:
            return self.reply({}, 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": repo.sha})
        return self.reply(data, headers={"ETag": f'"{hashlib.sha1(data).hexdigest()}"', "X-Repo-Commit": repo.sha})

    do_HEAD = do_GET

    def do_POST(self):
        path, body = urlsplit(self.path).path, self.rfile.read(int(self.headers["Content-Length"]))
        if path == "/api/validate-yaml":
            return self.reply({})
        if path == "/api/repos/create":
            request = json.loads(body)
            name, kind = f"{request['organization']}/{request['name']}", request.get("type") or "model"
            private = request.get("private") or request.get("visibility") == "private"
            self.server.repos.setdefault(name, Repo(bool(private), kind, hardware=request.get("hardware")))
            return self.reply({"url": f"{self.server.url}/{'' if kind == 'model' else f'{kind}s/'}{name}"})
        name, action = re.fullmatch(r"/api/\w+/([^/]+/[^/]+)/(preupload|commit)/.*", path).groups()
        if action == "preupload":
            files = json.loads(body)["files"]
            return self.reply(
                {"files": [{"path": file["path"], "uploadMode": "regular", "shouldIgnore": False} for file in files]}
            )
        repo = self.server.repos[name]
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                repo.files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
        return self.reply({"commitUrl": f"{self.server.url}/{name}/commit/{repo.sha}", "commitOid": repo.sha})


class MockHub(ThreadingHTTPServer):
    """The Hub client reads its address on import, so it is used from subprocesses, given `environment`."""

    def __init__(self, base_environment, home):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repos = {}
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.environment = {
            **base_environment,
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_TOKEN": "mock",
            "HF_HUB_ETAG_TIMEOUT": "60",  # an inherited one may be more than a socket can wait
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }
        threading.Thread(target=self.serve_forever, daemon=True).start()
