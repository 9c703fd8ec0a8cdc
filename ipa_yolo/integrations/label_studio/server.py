"""A Label Studio server of the user's own, in an environment apart from ours."""

import json
import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path, user_data_path
from pydantic import BaseModel, SecretStr

from ipa_yolo.config import checked
from ipa_yolo.errors import UsageError
from ipa_yolo.files import read_json, replacing
from ipa_yolo.install import run_installer
from ipa_yolo.integrations.conda import install_packages
from ipa_yolo.integrations.processes import LOOPBACK, free_port, is_listening, serving

VERSION = "1.23.2"
_QUIET = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""}


class Account(BaseModel):
    email: str = "ipa-yolo@localhost.localdomain"
    password: str
    token: SecretStr
    port: int

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"


def data_folder() -> Path:
    return user_data_path("ipa-yolo") / "label-studio"


def own_account() -> Account | None:
    path = data_folder() / "account.json"
    return checked(Account, read_json(path), path) if path.exists() else None


def _environment() -> Path:
    return user_cache_path("ipa-yolo") / f"label-studio-{VERSION}"


def _program(name: str) -> Path:
    return _environment() / ("Scripts" if os.name == "nt" else "bin") / name


def is_installed() -> bool:
    return (_environment() / "installed").exists()


def install() -> None:
    """Its pinned packages would clash with ours, and some have no builds for our Python."""
    remedy = "Give the --url of a server of your own."
    install_packages(_environment(), ["python 3.12.*", "pip"], remedy)
    python = _environment() / ("python" if os.name == "nt" else "bin/python")
    pip: list[str | Path] = [python, "-Im", "pip", "install", "--quiet", "--no-compile", f"label-studio=={VERSION}"]
    run_installer(pip, "Label Studio could not be installed", remedy)
    (_environment() / "installed").touch()


def _save(account: Account) -> None:
    data_folder().mkdir(0o700, parents=True, exist_ok=True)
    with replacing(data_folder() / "account.json") as partial:
        partial.touch(0o600)
        partial.write_text(json.dumps(account.model_dump() | {"token": account.token.get_secret_value()}))


@contextmanager
def running(port: int, allow_local_backend: bool = False) -> Iterator[tuple[Account, subprocess.Popen]]:
    known = own_account()
    if known and is_listening(known.port) and (data_folder() / "running").exists():
        raise UsageError(f"Label Studio is already running at {known.url}")
    new = Account(password=secrets.token_urlsafe(12), token=SecretStr(secrets.token_hex(20)), port=port)
    _save(account := (known or new).model_copy(update={"port": free_port(port)}))
    # Names with this prefix win over the plain ones, so nothing in the user's environment undoes these.
    settings = _QUIET | {
        "USERNAME": account.email,
        "PASSWORD": account.password,
        "USER_TOKEN": account.token.get_secret_value(),
        "BASE_DATA_DIR": str(data_folder()),
        "HOST": "",
        "ALLOWED_HOSTS": f"{LOOPBACK},localhost",
        "DISABLE_SIGNUP_WITHOUT_LINK": "true",
        # Adding a backend also adds a webhook to it, which has a guard of its own.
        **dict.fromkeys(("ML_BLOCK_LOCAL_IP", "SSRF_PROTECTION_ENABLED"), str(not allow_local_backend)),
    }
    inherited = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "DJANGO_SETTINGS_MODULE")}
    environment = inherited | {f"LABEL_STUDIO_{key}": value for key, value in settings.items()}
    environment["PYTHONNOUSERSITE"] = "1"
    options = ["--no-browser", "--internal-host", LOOPBACK, "-p", str(account.port), "--enable-legacy-api-token"]
    command: list[str | Path] = [_program("label-studio"), "start", *options]
    with serving(command, account.port, data_folder() / "server.log", environment) as server:
        (data_folder() / "running").touch()
        try:
            yield account, server
        finally:
            (data_folder() / "running").unlink(missing_ok=True)
