"""Sending a gathered folder to the Hub, in one commit."""

from pathlib import Path

from huggingface_hub import SpaceHardware, get_token
from huggingface_hub.utils import validate_repo_id

from ..errors import InputError
from ..hub_repos import commit, open_repo


def check_repo_id(repo_id: str) -> None:
    try:
        validate_repo_id(repo_id)
    except ValueError as error:
        raise InputError(str(error)) from None
    if "/" not in repo_id:
        raise InputError(f"{repo_id}: give the repo as owner/name")


def check_login() -> None:
    if get_token() is None:
        raise InputError("not logged in to the Hub: run `hf auth login`, or set HF_TOKEN")


def files_in(folder: Path) -> dict[str, Path]:
    return {file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*")) if file.is_file()}


def send(folder: Path, repo_id: str, *, is_space: bool, public: bool, zero_gpu: bool) -> str:
    """Returns the repo's address and who can see it. An existing repo keeps its visibility and hardware."""
    repo_type = "space" if is_space else "model"
    address, is_private = open_repo(
        repo_id,
        public=public,
        flag="--public",
        repo_type=repo_type,
        space_sdk="gradio" if is_space else None,
        space_hardware=SpaceHardware.ZERO_A10G if zero_gpu else None,
    )
    commit(repo_id, files_in(folder), "Publish with drdm", failure=f"cannot publish {repo_id}", repo_type=repo_type)
    return f"{address} ({'private' if is_private else 'public'})"
