"""An ML backend, which Label Studio asks to pre-label the tasks that are added to a project."""

import json
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import httpx

from ipa_yolo.data.lines import read_lines
from ipa_yolo.errors import InputError
from ipa_yolo.integrations.label_studio.connection import Connection
from ipa_yolo.integrations.label_studio.parts import whole_image
from ipa_yolo.integrations.label_studio.pull import decoded
from ipa_yolo.integrations.label_studio.push import prediction
from ipa_yolo.integrations.label_studio.views import MODEL_VERSION, View, view_of
from ipa_yolo.integrations.processes import LOOPBACK, free_port
from ipa_yolo.reader.reader import Reader

_MAX_REQUEST = 100_000_000  # bytes


class Backend(ThreadingHTTPServer):
    def __init__(self, port: int, connection: Connection, reader: Reader, failed: Callable[[object], None]) -> None:
        super().__init__((LOOPBACK, free_port(port)), _Handler)
        self.connection, self.reader, self.failed = connection, reader, failed
        self.url = f"http://{LOOPBACK}:{self.server_port}"

    def predictions(self, task: dict[str, Any], view: View) -> list[dict[str, Any]]:
        """None for a task whose image cannot be read, so that the others still get theirs."""
        try:
            address = str(task["data"].get("image"))
            reading = read_lines(self.reader, decoded(self.connection.download(address), address))
        except (InputError, httpx.HTTPError) as error:
            self.failed(f"task {task.get('id')}: {str(error).splitlines()[0]}")
            return []
        # Not named like the regions of a push, which they need not match.
        return [prediction(whole_image(reading, view, "s"), reading, view)]


class _Handler(BaseHTTPRequestHandler):
    server: Backend

    def _answer(self, status: HTTPStatus, body: dict[str, Any]) -> None:
        contents = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(contents)))
        self.end_headers()
        self.wfile.write(contents)

    def _respond(self, path: str, request: dict[str, Any]) -> tuple[HTTPStatus, dict[str, Any]]:
        if path in ("", "health", "webhook"):
            return HTTPStatus.OK, {"status": "UP"}
        if path not in ("setup", "predict"):
            return HTTPStatus.NOT_FOUND, {"error": "no such path"}
        if not (view := view_of(request["label_config" if path == "predict" else "schema"])):
            self.server.failed(refusal := "Only projects that 'ipa-yolo label push' made can be pre-labelled.")
            return HTTPStatus.BAD_REQUEST, {"error": refusal}
        results = [self.server.predictions(task, view) for task in request.get("tasks", ())]
        return HTTPStatus.OK, {"model_version": MODEL_VERSION, "results": results}

    def do_POST(self) -> None:
        # A web page can reach loopback too, and would read the user's pages through us.
        if self.headers["Origin"] or (self.headers["Host"] or "").split(":")[0] not in (LOOPBACK, "localhost"):
            return self._answer(HTTPStatus.FORBIDDEN, {"error": "for Label Studio on this machine only"})
        try:
            if not 0 <= (length := int(self.headers["Content-Length"] or 0)) <= _MAX_REQUEST:
                return self._answer(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, {"error": "more than 100 MB"})
            self._answer(*self._respond(self.path.strip("/"), json.loads(self.rfile.read(length) or "{}")))
        except ValueError, KeyError, TypeError, AttributeError, RecursionError:
            self._answer(HTTPStatus.BAD_REQUEST, {"error": "not a request of Label Studio"})

    def do_GET(self) -> None:
        self.do_POST()

    def log_message(self, *_arguments: Any) -> None:
        """Label Studio asks for our health all the time."""
