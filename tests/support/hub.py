"""A stand-in for the Hugging Face Hub, on loopback, for the real client to talk to."""

import base64
import hashlib
import json
import re
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest

TOKEN = "made-up-token"


@dataclass
class Repo:
    private: bool = False
    #: Each commit's files, by the commit's hash.
    commits: dict = field(default_factory=dict)
    refs: dict = field(default_factory=dict)

    def commit(self, files):
        oid = hashlib.sha1(f"{id(self)} {len(self.commits)}".encode()).hexdigest()
        self.commits[oid], self.refs["main"] = files, oid
        return oid

    def files(self, revision="main"):
        return self.commits[self.refs.get(revision, revision)]


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.large_files = {}, {}
        self.requests, self.uploads, self.downloads = [], [], []
        #: Given a request's method and path, a status with which to refuse it, or None.
        self.fault = lambda method, path: None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def host(self, name, folder):
        """Serve a folder as a public data set or model."""
        paths = filter(lambda path: path.is_file(), folder.rglob("*"))
        self.repos[name] = self.repos.get(name) or Repo()
        self.repos[name].commit({p.relative_to(folder).as_posix(): p.read_bytes() for p in paths})
        return f"hf://{name}"


class _Refusal(Exception):  # noqa: N818
    pass


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.extra, path = {}, unquote(urlsplit(self.path).path)
        self.server.requests.append((self.command, path))
        try:
            if status := self.server.fault(self.command, path):
                raise _Refusal(status, "Fault")
            status, content = 200, self._route(path)
        except _Refusal as refusal:
            status, self.extra["X-Error-Code"] = refusal.args
            content = {"error": refusal.args[1], "url": self.server.url + "/datasets/a/b"}
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **self.extra}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = _answer  # noqa: N815

    def _route(self, path):
        is_signed_in = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if self.command == "POST" and not is_signed_in:
            raise _Refusal(401, "Unauthorized")
        if path == "/api/validate-yaml":
            return {}
        if path == "/api/repos/create":
            return self._create(json.loads(self.body))
        if path.startswith("/large/"):
            self.server.uploads.append(oid := hashlib.sha256(self.body).hexdigest())
            self.server.large_files[oid] = self.body
            return {}
        prefix = r"(?:/api)?(?:/datasets|/models)?"
        pattern = prefix + r"/([^/]+/[^/]+?)(?:\.git)?(?:/(\w+)(?:/([^/]+)/?(.*))?)?"
        name, action, revision, rest = re.fullmatch(pattern, path).groups()
        repo = self.server.repos.get(name)
        if repo is None or (repo.private and not is_signed_in):
            raise _Refusal(404, "RepoNotFound")
        if action == "info":
            return self._batch()
        oid = repo.refs.get(revision or "main", revision)
        if oid not in repo.commits:
            raise _Refusal(404, "RevisionNotFound")
        self.name, self.repo, self.oid, self.files = name, repo, oid, repo.commits[oid]
        return getattr(self, f"_{action or 'revision'}")(rest)

    def _create(self, asked):
        name = f"{asked['organization']}/{asked['name']}"
        if name in self.server.repos:
            raise _Refusal(409, "Conflict")
        self.server.repos[name] = Repo(private=asked.get("visibility") == "private")
        self.server.repos[name].commit({".gitattributes": b"*.parquet filter=lfs\n"})
        return {"url": f"{self.server.url}/datasets/{name}"}

    def _revision(self, _):
        siblings = [{"rfilename": name} for name in self.files]
        return {
            "id": self.name,
            "sha": self.oid,
            "private": self.repo.private,
            "siblings": siblings,
        }

    def _refs(self, _):
        refs = self.repo.refs.items()
        tags = [{"name": n, "ref": n, "targetCommit": oid} for n, oid in refs if n != "main"]
        return {"branches": [], "converts": [], "tags": tags}

    def _tree(self, folder):
        if folder and not any(name.startswith(folder) for name in self.files):
            raise _Refusal(404, "EntryNotFound")
        return [
            {"type": "file", "path": name, "size": len(content), "oid": _blob_id(content)}
            for name, content in self.files.items()
        ]

    def _resolve(self, name):
        self.extra["X-Repo-Commit"] = self.oid
        if name not in self.files:
            raise _Refusal(404, "EntryNotFound")
        self.extra["ETag"] = f'"{_blob_id(self.files[name])}"'
        self.server.downloads += [name] * (self.command == "GET")
        return self.files[name]

    def _preupload(self, _):
        def described(path):
            mode = "lfs" if path.endswith(".parquet") else "regular"
            digest = _blob_id if mode == "regular" else lambda c: hashlib.sha256(c).hexdigest()
            oid = digest(self.files[path]) if path in self.files else None
            return {"path": path, "uploadMode": mode, "shouldIgnore": False, "oid": oid}

        return {"files": [described(file["path"]) for file in json.loads(self.body)["files"]]}

    def _batch(self):
        objects = json.loads(self.body)["objects"]
        for each in objects:
            if each["oid"] not in self.server.large_files:
                each["actions"] = {"upload": {"href": f"{self.server.url}/large/{each['oid']}"}}
        return {"transfer": "basic", "objects": objects}

    def _commit(self, _):
        files = dict(self.files)
        for line in map(json.loads, self.body.splitlines()):
            value = line["value"]
            if line["key"] == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif line["key"] == "lfsFile":
                files[value["path"]] = self.server.large_files[value["oid"]]
            elif line["key"] == "deletedFile":
                del files[value["path"]]
        oid = self.repo.commit(files)
        url = f"{self.server.url}/datasets/{self.name}/commit/{oid}"
        return {"commitOid": oid, "commitUrl": url}

    def _tag(self, _):
        if (tag := json.loads(self.body)["tag"]) in self.repo.refs:
            raise _Refusal(409, "Conflict")
        self.repo.refs[tag] = self.oid
        return {}

    def log_message(self, *_):
        pass


def _blob_id(content):
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    from huggingface_hub import constants, set_client_factory
    from huggingface_hub.utils._http import default_client_factory

    server, home = Hub(), tmp_path / "hf-home"
    for name, value in {  # child processes have only these to go by
        "HF_ENDPOINT": server.url,
        "HF_TOKEN": TOKEN,
        "HF_HOME": home,
        "HF_HUB_DISABLE_XET": 1,
    }.items():
        monkeypatch.setenv(name, str(value))
    for name, value in {  # the client read the environment when it was imported
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HOME": str(home),
        "HF_HUB_CACHE": str(home / "hub"),
        "HF_TOKEN_PATH": str(home / "token"),
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_OFFLINE": False,
    }.items():
        monkeypatch.setattr(constants, name, value)

    if transformers_hub := sys.modules.get("transformers.utils.hub"):  # It keeps its client.
        monkeypatch.setattr(transformers_hub, "_hf_api", None)

    def refuse_other_servers(request):
        if not str(request.url).startswith(f"{server.url}/"):
            pytest.fail(f"{request.url} is not the stand-in")

    def guarded_client():
        client = default_client_factory()
        client.event_hooks["request"].insert(0, refuse_other_servers)
        return client

    set_client_factory(guarded_client)
    yield server
    set_client_factory(default_client_factory)
    server.shutdown()
    server.server_close()
