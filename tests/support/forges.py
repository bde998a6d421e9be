"""As much of GitHub's and GitLab's API as the pipelines in examples/pull-requests use, on 127.0.0.1."""

import io
import json
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

TOKEN, HEAD, MERGE = "a-forge-token", "a" * 40, "b" * 40
STRANGER = {"user": {"login": "mallory"}, "author": {"id": 66}, "body": "<!-- stacksets plan.md -->"}


class Forge:
    """One repository with the request 7, which has a page of other people's comments."""

    def __init__(self):
        self.comments = [{**STRANGER, "id": number} for number in range(100)]
        self.artifact, self.succeeded, self.merged = {}, False, False
        self.reviews = []

    @property
    def own_comments(self):
        return [item["body"] for item in self.comments[100:]]

    def answer(self, method, path, query, body):
        if path.endswith(("/issues/7/comments", "/merge_requests/7/notes")):
            if method == "GET":
                page = int(query.rpartition("=")[2])
                return self.comments[100 * (page - 1) : 100 * page]
            writers = {"user": {"login": "github-actions[bot]"}, "author": {"id": 5}}
            self.comments.append({"id": len(self.comments), **writers, **body})
            return {}
        if (method, path.rpartition("/")[0]) in (
            ("PATCH", "/repos/org/repo/issues/comments"),
            ("PUT", "/projects/1/merge_requests/7/notes"),
        ):
            self.comments[int(path.rpartition("/")[2])].update(body)
            return {}
        return self._reads().get(f"{path}?{query}".rstrip("?")) if method == "GET" else None

    def _reads(self):
        outcome, archive = "success" if self.succeeded else "failure", io.BytesIO()
        with zipfile.ZipFile(archive, "w") as files:
            for name, content in self.artifact.items():
                files.writestr(name, content)
        request = {"number": 7, "iid": 7, "merged_at": "2026-01-01", "state": "merged", "head": {"sha": HEAD}}
        request["base"] = {"ref": "main"}
        requests = [request] if self.merged else []
        runs = [
            {"id": 2, "conclusion": "success", "run_started_at": "2026-01-01T09:00:00Z"},
            {"id": 3, "conclusion": outcome, "run_started_at": "2026-01-01T10:00:00Z"},
        ]
        github = "/repos/org/repo"
        return {
            "/user": {"id": 5},
            f"{github}/commits/{MERGE}/pulls": requests,
            f"{github}/pulls/7": {**request, "merged_at": self.merged},
            f"{github}/actions/runs/9/approvals": self.reviews,
            f"{github}/actions/workflows/stacksets.yml/runs?event=pull_request&head_sha={HEAD}": {
                "workflow_runs": runs
            },
            f"{github}/actions/runs/3/artifacts?name=stacksets-plan": {"artifacts": [{"id": 4, "expired": False}]},
            f"{github}/actions/artifacts/4/zip": archive.getvalue(),
            f"/projects/1/repository/commits/{MERGE}/merge_requests": requests,
            "/projects/1/merge_requests/7": {"head_pipeline": {"id": 3}},
            "/projects/1/pipelines/3/jobs?per_page=100&page=1": [{"id": 4, "name": "plan", "status": outcome}],
            "/projects/1/jobs/4/artifacts/stacksets-plan/plan.json": self.artifact.get("plan.json"),
        }


@contextmanager
def running_forge():
    forge = Forge()

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path, _mark, query = self.path.partition("?")
            allowed = self.headers.get("Authorization") == f"Bearer {TOKEN}"
            reply = forge.answer(self.command, path, query, content and json.loads(content)) if allowed else None
            self.send_response(404 if reply is None else 200)
            self.end_headers()
            self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

        do_GET = do_POST = do_PATCH = do_PUT = answer

        def log_message(self, *arguments):
            """The test's output has no use for these."""

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        forge.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield forge
        finally:
            server.shutdown()
