"""Sending files to the Hub. Training and publishing both do it here, so that both stay private by default."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, HfApi, RepoUrl

from .errors import InputError


@contextmanager
def _reaching_hub(failure: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The Hub's client lets its HTTP library's exceptions through.
        raise InputError(f"{failure}: {' '.join(str(error).split())}") from error


def open_repo(name: str, *, public: bool, flag: str, repo_type: str = "model", **options: Any) -> tuple[RepoUrl, bool]:
    """Create or find a repo: its address, and whether it is private. `flag` is how a user asks for `public`."""
    api = HfApi()
    with _reaching_hub(f"cannot create {name} on the Hub"):
        address = api.create_repo(name, repo_type=repo_type, private=not public, exist_ok=True, **options)
        is_private = bool(api.repo_info(address.repo_id, repo_type=repo_type).private)
    if not (public or is_private):
        raise InputError(f"{address.repo_id} is public: pass {flag} to push there, or choose another name")
    return address, is_private


def commit(repo_id: str, files: Mapping[str, Path], message: str, *, failure: str, repo_type: str = "model") -> None:
    """Upload `files`, by their names in the repo, and no others."""
    with _reaching_hub(failure):
        additions = [CommitOperationAdd(name, file) for name, file in files.items()]
        HfApi().create_commit(repo_id, additions, repo_type=repo_type, commit_message=message)
