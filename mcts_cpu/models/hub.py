"""Files of a Hugging Face repository, with every failure put in one line."""

import errno
import logging
import os
import re
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from mcts_cpu.errors import InputError
from mcts_cpu.models.model_file import sha256_of
from mcts_cpu.models.store import note, readable_size, require_room
from mcts_cpu.retry import http_status, retrying

_LONGEST_WAIT = 30  # seconds for a reply to begin, however high HF_HUB_ETAG_TIMEOUT is set
_DISK_FULL = re.compile(r"No space left|not enough space|quota exceeded")  # in hf_xet's errors


class HubError(InputError):
    """The hub did not deliver a model, as opposed to a fault on this machine."""


class Withheld(HubError):
    """The hub refuses a model or lacks it, so asking again will not help."""


@dataclass(frozen=True)
class _Remote:
    size: int
    sha256: str | None


@dataclass(frozen=True)
class Repository:
    name: str
    revision: str = "main"
    checksums: Mapping[str, str | None] = field(default_factory=dict)
    """SHA-256 by file name. Other files are held to the hub's own, where it gives one."""

    def has(self, file: str) -> bool:
        return self._look_up(file) is not None

    def files(self) -> list[str] | None:
        """All file names, or None from a mirror that lacks the listing call."""
        from huggingface_hub import HfApi
        from huggingface_hub.errors import HfHubHTTPError

        api = HfApi(endpoint=_endpoint())
        with self._explaining():
            try:
                info = retrying(
                    lambda: api.model_info(self.name, revision=self.revision, timeout=_timeout())
                )
            except (HfHubHTTPError, ValueError):
                return None
            return [sibling.rfilename for sibling in info.siblings or []] or None

    def announce(self, what: str, files: Iterable[str], folder: Path, *, copies: int = 1) -> None:
        """State a download's whole size, provided that the disk has room for `copies` of it."""
        size = sum(self._require(file).size for file in files)
        require_room(folder, copies * size)
        note(f"Downloading {what} ({readable_size(size)}) from {self.name}")

    def fetch(self, file: str, folder: Path) -> Path:
        from huggingface_hub import hf_hub_download

        # Asking first fails at once where the download would retry for half a minute.
        remote = self._require(file)
        with self._explaining(broken=f"the download of {file} was cut short"):
            retrying(
                lambda: hf_hub_download(
                    self.name, file, revision=self.revision, local_dir=folder, endpoint=_endpoint()
                )
            )
        expected = self.checksums.get(file) or remote.sha256
        if expected and (found := sha256_of(folder / file)) != expected:
            raise self.error(
                f"{file} failed its checksum (SHA-256 {found[:12]}, not {expected[:12]}) "
                "and was discarded"
            )
        return folder / file

    def error(self, cause: str, kind: type[HubError] = HubError) -> HubError:
        return kind(f"cannot download {self.name}: {cause}")

    def _require(self, file: str) -> _Remote:
        if remote := self._look_up(file):
            return remote
        raise self.error(f"the hub has no {file} there", Withheld)

    def _look_up(self, file: str) -> _Remote | None:
        from huggingface_hub import get_hf_file_metadata, hf_hub_url

        with self._explaining():
            url = hf_hub_url(self.name, file, revision=self.revision, endpoint=_endpoint())
            try:
                found = retrying(lambda: get_hf_file_metadata(url, timeout=_timeout()))
            except Exception as error:
                if http_status(error) == 404 and not _about_repository(error):
                    return None
                raise
        # A large file's tag is its SHA-256; a small one's is a git hash.
        is_sha256 = re.fullmatch("[0-9a-f]{64}", found.etag or "")
        return _Remote(found.size or 0, found.etag if is_sha256 else None)

    @contextmanager
    def _explaining(self, broken: str = "the hub cannot be reached") -> Iterator[None]:
        logger = logging.getLogger("huggingface_hub")
        level = logger.level
        logger.setLevel(logging.ERROR)  # it warns at each retry
        try:
            yield
        except Exception as error:  # its HTTP clients differ by version and share no base class
            is_network = isinstance(error, ConnectionError | TimeoutError)
            if isinstance(error, OSError) and error.errno and not is_network:
                raise
            if _is_from_xet(error) and _DISK_FULL.search(str(error)):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
            kind = Withheld if http_status(error) in (401, 403, 404, 410, 451) else HubError
            raise self.error(_cause(error, broken), kind) from error
        finally:
            logger.setLevel(level)


def _endpoint() -> str | None:
    return os.environ.get("HF_ENDPOINT", "").rstrip("/") or None


def _timeout() -> float:
    from huggingface_hub.constants import HF_HUB_ETAG_TIMEOUT

    return min(HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)


def _is_from_xet(error: BaseException) -> bool:
    """hf_xet raises built-in errors, mostly RuntimeError, so only their origin tells."""
    frames = traceback.extract_tb(error.__traceback__)
    return not http_status(error) and any(frame.name == "xet_get" for frame in frames)


def _about_repository(error: BaseException) -> str | None:
    from huggingface_hub import errors

    if isinstance(error, errors.GatedRepoError):
        return "it is gated; accept its terms on its hub page, then set HF_TOKEN"
    if isinstance(error, errors.RepositoryNotFoundError):
        return "the hub has no such repository, or it is private and needs HF_TOKEN"
    if isinstance(error, errors.RevisionNotFoundError):
        return "the hub lacks the revision that the catalogue names"
    return None


def _cause(error: BaseException, broken: str) -> str:
    from huggingface_hub import errors

    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "the hub is offline because HF_HUB_OFFLINE is set"
    if isinstance(error, errors.HFValidationError):
        return "that is not a valid repository name"
    if isinstance(error, errors.FileMetadataError):
        return "the server does not answer as a model hub; check HF_ENDPOINT and any proxy"
    if cause := _about_repository(error):
        return cause
    if _is_from_xet(error):
        return "the hub's Xet transfer failed; try again, or set HF_HUB_DISABLE_XET=1 to do without"
    status = http_status(error)
    if status == 401:
        return "the hub wants a valid token (HTTP 401); set HF_TOKEN, or unset an expired one"
    if status == 429:
        return "the hub has had too many requests (HTTP 429); wait a while, or set HF_TOKEN"
    if status:
        return f"the hub {'failed' if status >= 500 else 'refused'} (HTTP {status})"
    detail = (str(error).splitlines() or [type(error).__name__])[0]
    return f"{broken} ({detail}); check whether you are offline, and try again"
