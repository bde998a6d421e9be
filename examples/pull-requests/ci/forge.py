"""Talks to GitHub or GitLab for the pipeline.

python3 ci/forge.py comment FILE   Put FILE into this request's one comment for files of that name.
python3 ci/forge.py fetch-plan     Fetch the plan.json of the request whose merge started this run.
python3 ci/forge.py approver       Print who has let the later waves go, or fail if nobody has.
python3 ci/forge.py waves-left     Print how many waves the apply has left, as an output of a step on GitHub.
"""

import io
import json
import os
import sys
import zipfile
from itertools import count
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

PLAN = Path("stacksets-plan/plan.json")


class Forge:
    base = token = ""

    def call(self, path, method="GET", body=None, base=None):
        content = body and json.dumps(body).encode()
        request = Request((base or self.base) + path, content, {"Content-Type": "application/json"}, method=method)
        # A download is redirected to a store that must not get the token.
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urlopen(request, timeout=60) as reply:
                return reply.read()
        except HTTPError as error:
            sys.exit(f"{method} {path} failed with {error.code}. Check the token's permissions.")

    def get(self, path):
        return json.loads(self.call(path))

    def every(self, path):
        for page in count(1):
            items = self.get(f"{path}?per_page=100&page={page}")
            yield from items
            if len(items) < 100:
                return


class GitHub(Forge):
    def __init__(self):
        self.base = f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}"
        self.token = os.environ["GITHUB_TOKEN"]

    def merged(self):
        number = self.number()
        requests = [self.get(f"/pulls/{number}")] if number else self.get(f"/commits/{os.environ['GITHUB_SHA']}/pulls")
        return only_merged([item for item in requests if item["merged_at"] and item["base"]["ref"] == "main"])

    def number(self):
        number = os.environ.get("PULL_REQUEST", "").strip().removeprefix("#")
        if number and not number.isdecimal():
            sys.exit(f"The pull request is {number!r}. Give its number.")
        return number

    def approver(self):
        if os.environ["GITHUB_EVENT_NAME"] == "workflow_dispatch":
            return os.environ["GITHUB_TRIGGERING_ACTOR"]
        # GitHub lets a job into an environment without reviewers at once.
        for review in self.get(f"/actions/runs/{os.environ['GITHUB_RUN_ID']}/approvals"):
            if review["state"] == "approved" and any(item["name"] == "approval" for item in review["environments"]):
                return review["user"]["login"]
        sys.exit("Nobody has approved. Give the environment approval required reviewers, or run the step rest by hand.")

    def comment(self, text, marker):
        comments = f"/issues/{self.number() or self.merged()['number']}/comments"
        for item in self.every(comments):
            if item["user"]["login"] == "github-actions[bot]" and item["body"].rstrip().endswith(marker):
                return self.call(f"/issues/comments/{item['id']}", "PATCH", {"body": text})
        return self.call(comments, "POST", {"body": text})

    def plan(self):
        query = f"event=pull_request&head_sha={self.merged()['head']['sha']}"
        runs = self.get(f"/actions/workflows/stacksets.yml/runs?{query}")["workflow_runs"]
        newest = max(runs, key=lambda run: run["run_started_at"], default=None)
        if newest is None or newest["conclusion"] != "success":
            sys.exit(NO_PLAN)
        artifacts = self.get(f"/actions/runs/{newest['id']}/artifacts?name=stacksets-plan")["artifacts"]
        kept = [item["id"] for item in artifacts if not item["expired"]] or sys.exit(NO_PLAN)
        return zipfile.ZipFile(io.BytesIO(self.call(f"/actions/artifacts/{max(kept)}/zip"))).read(PLAN.name)


class GitLab(Forge):
    def __init__(self):
        self.base = f"{os.environ['CI_API_V4_URL']}/projects/{os.environ['CI_PROJECT_ID']}"
        self.token = os.environ.get("GITLAB_TOKEN") or sys.exit(NO_TOKEN)

    def merged(self):
        requests = self.get(f"/repository/commits/{os.environ['CI_COMMIT_SHA']}/merge_requests")
        return only_merged([item for item in requests if item["state"] == "merged"])

    def comment(self, text, marker):
        notes = f"/merge_requests/{os.environ.get('CI_MERGE_REQUEST_IID') or self.merged()['iid']}/notes"
        own = json.loads(self.call("/user", base=os.environ["CI_API_V4_URL"]))["id"]
        for item in self.every(notes):
            if item["author"]["id"] == own and item["body"].rstrip().endswith(marker):
                return self.call(f"{notes}/{item['id']}", "PUT", {"body": text})
        return self.call(notes, "POST", {"body": text})

    def approver(self):
        # In a manual job, this is whoever has started it.
        return os.environ["GITLAB_USER_LOGIN"]

    def plan(self):
        pipeline = self.get(f"/merge_requests/{self.merged()['iid']}")["head_pipeline"] or sys.exit(NO_PLAN)
        jobs = [job for job in self.every(f"/pipelines/{pipeline['id']}/jobs") if job["name"] == "plan"]
        if not jobs or jobs[0]["status"] != "success":
            sys.exit(NO_PLAN)
        return self.call(f"/jobs/{jobs[0]['id']}/artifacts/{PLAN}")


NO_TOKEN = "GITLAB_TOKEN is not set. Add it as a masked CI/CD variable that is not protected."
NO_PLAN = "The merged request has no successful plan for its last commit. Open a new request, and merge that."


def only_merged(requests):
    if len(requests) != 1:
        sys.exit("This commit is not the merge of one request, so no plan was reviewed for it. Open a request.")
    return requests[0]


def main(command, *files):
    forge = GitLab if "GITLAB_CI" in os.environ else GitHub
    if command == "fetch-plan":
        PLAN.parent.mkdir(exist_ok=True)
        PLAN.write_bytes(forge().plan())
    elif command == "approver":
        sys.stdout.write(f"{forge().approver()}\n")
    elif command == "waves-left":
        sys.stdout.write(f"waves_left={json.loads(PLAN.with_name('result.json').read_bytes())['waves_left']}\n")
    else:
        (file,) = map(Path, files)
        # An old comment must not stand for a job that ended before it had written the file.
        text = file.read_text("utf-8") if file.exists() else f"## The job failed before it wrote {file.name}.\n"
        marker = f"<!-- stacksets {file.name} -->"
        forge().comment(f"{text}\n{marker}", marker)


if __name__ == "__main__":
    main(*sys.argv[1:])
