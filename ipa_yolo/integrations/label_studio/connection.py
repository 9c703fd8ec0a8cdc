"""Talk to a Label Studio server. Every failure becomes one line, and none of them shows the token."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx
from label_studio_sdk import LabelStudio
from label_studio_sdk.core.api_error import ApiError

from ipa_yolo.config import checked
from ipa_yolo.data.regions import Task
from ipa_yolo.errors import InputError, IpaYoloError, UsageError, nearest
from ipa_yolo.integrations.label_studio.server import own_account
from ipa_yolo.integrations.label_studio.views import MODEL_VERSION, View, label_config, view_of
from ipa_yolo.integrations.processes import LOOPBACK

_UPLOAD = re.compile(r"/data/upload/[0-9]+/[^/?#]+")
_TASKS_A_PAGE = 200


class Connection:
    def __init__(self, url: str, token: str) -> None:
        self.url = url
        self.http = httpx.Client(
            timeout=httpx.Timeout(600, connect=10), trust_env=urlsplit(url).hostname not in (LOOPBACK, "localhost")
        )
        # A request that is sent again might add its tasks twice.
        self.client = LabelStudio(base_url=url, api_key=token, httpx_client=self.http, timeout=600, max_retries=0)

    def request(self, method: str, path: str, **keys: Any) -> httpx.Response:
        """For files, which the SDK neither uploads nor returns."""
        response = self.http.request(method, self.url + path, headers=self.client.get_auth_headers(), **keys)
        return response.raise_for_status()

    def download(self, address: object) -> bytes:
        """Only uploads of this server are fetched, whatever address a task holds."""
        path = str(address).removeprefix(self.url)
        if not _UPLOAD.fullmatch(path):
            raise InputError(f"{str(address)[:100]}: not an image that was uploaded to {self.url}")
        try:
            return self.request("GET", path).content
        except httpx.HTTPStatusError as error:
            if error.response.status_code == 401:
                raise
            raise InputError(f"{path}: the server no longer has this image") from error

    def project(self, name: str, new_view: View | None = None) -> Project:
        """By its title or number. With a view, one that does not exist is made."""
        projects = list(self.client.projects.list())
        found = [p for p in projects if p.title == name] or [p for p in projects if str(p.id) == name]
        if len(found) > 1:
            raise UsageError(f"Several projects are called '{name}'", f"Give its number, such as {found[0].id}.")
        if not found and new_view is None:
            raise UsageError(f"{self.url} has no project '{name}'", nearest(name, [p.title for p in projects]))
        if not found and new_view:
            if not 3 <= len(name) <= 50:
                raise UsageError(f"--project {name}: a title has from 3 to 50 characters")
            found = [self.client.projects.create(title=name, label_config=label_config(new_view))]
        if (view := view_of(found[0].label_config or "")) is None:
            raise UsageError(
                f"The project '{name}' was not made by ipa-yolo", "Its export opens with: ipa-yolo data import"
            )
        return Project(self, found[0], view)


class Project:
    def __init__(self, connection: Connection, listed: Any, view: View) -> None:
        self.connection, self.client, self.number, self.view = connection, connection.client, listed.id, view
        self.shows_predictions, self.url = bool(listed.model_version), f"{connection.url}/projects/{listed.id}"
        self.identity = f"the project {listed.id} of {listed.created_at:%Y-%m-%d %H:%M:%S}"  # a server may move

    def tasks(self, annotations: bool) -> Iterator[Task]:
        # The server would apply a choice of fields to the annotations as well.
        keys = {"page_size": _TASKS_A_PAGE, "resolve_uri": False} | ({} if annotations else {"include": "id,data"})
        for task in self.client.tasks.list(project=self.number, **keys):
            values = {
                key: value for key in ("id", "data", "meta", "annotations") if (value := getattr(task, key, None))
            }
            yield checked(Task, {"data": {}} | values, f"{self.url}: task {task.id}")

    def uploads(self) -> dict[str, str]:
        """Their addresses by the names that they were sent under."""
        files = self.client.files.list(self.number, all_=True)
        return {file.file.rsplit("/", 1)[-1].split("-", 1)[-1]: f"/data/{file.file}" for file in files}

    def upload(self, files: Mapping[str, bytes]) -> None:
        if named := {name: (name, contents) for name, contents in files.items()}:
            path = f"/api/projects/{self.number}/import"
            self.connection.request("POST", path, params={"commit_to_project": "false"}, files=named)

    def add(self, tasks: list[dict[str, Any]]) -> None:
        self.client.projects.import_tasks(self.number, request=tasks)

    def show_predictions(self) -> None:
        """The server takes a model version only once it has predictions of it."""
        if not self.shows_predictions:
            self.client.projects.update(self.number, model_version=MODEL_VERSION, show_collab_predictions=True)
            self.shows_predictions = True


def upload_name(contents: bytes, suffix: str) -> str:
    return hashlib.sha256(contents).hexdigest()[:24] + suffix.lower()


def _credentials(url: str | None, token: str | None) -> tuple[str, str]:
    """The token of our own server is sent to no other."""
    account = own_account()
    if not url and not account:
        raise UsageError("There is no server", "Run 'ipa-yolo label start', or give --url and --token.")
    url = (url or (account.url if account else "")).strip().rstrip("/")
    if not re.fullmatch(r"https?://[^\s@?#]+", url):
        raise UsageError("--url: expected an address such as https://labels.example.org, with no password in it")
    if not token and account and url.replace("//localhost:", f"//{LOOPBACK}:") == account.url:
        return account.url, account.token.get_secret_value()
    if not re.fullmatch(r"[!-~]+", token := (token or "").strip()):
        raise UsageError(f"{url} needs a token of plain letters and digits", "Give --token or LABEL_STUDIO_API_KEY.")
    return url, token


@contextmanager
def connected(url: str | None, token: str | None) -> Iterator[Connection]:
    url, token = _credentials(url, token)
    try:
        connection = Connection(url, token)
        with connection.http:
            yield connection
    except (httpx.TransportError, httpx.InvalidURL) as error:
        raise IpaYoloError(f"Label Studio does not answer at {url}", "Start it, or check --url.") from error
    except (ApiError, httpx.HTTPStatusError) as error:
        status, body = (
            (error.status_code, error.body)
            if isinstance(error, ApiError)
            else (error.response.status_code, error.response.text)
        )
        if status in (401, 403):
            raise UsageError(f"{url} refuses the token", "Copy one from its Account & Settings page.") from None
        detail = (
            "is it Label Studio?"
            if "<html" in str(body).lower()
            else " ".join(str(body).replace(token, "…").split())[:300]
        )
        raise IpaYoloError(f"{url} answers with status {status} ({detail})") from None
