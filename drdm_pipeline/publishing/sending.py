"""Sending a gathered folder to the Hub, in one commit."""

from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi, SpaceHardware, get_token
from huggingface_hub.utils import validate_repo_id

from ..errors import InputError
from ..training.exporting import _reaching_hub as reaching_hub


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
    api, repo_type = HfApi(), "space" if is_space else "model"
    with reaching_hub(f"cannot publish {repo_id}"):
        address = api.create_repo(
            repo_id,
            repo_type=repo_type,
            private=not public,
            exist_ok=True,
            space_sdk="gradio" if is_space else None,
            space_hardware=SpaceHardware.ZERO_A10G if zero_gpu else None,
        )
        is_private = api.repo_info(repo_id, repo_type=repo_type).private
        if not (public or is_private):
            raise InputError(f"{repo_id} exists and is public: pass --public to publish there, or choose another name")
        additions = [CommitOperationAdd(name, file) for name, file in files_in(folder).items()]
        api.create_commit(repo_id, additions, repo_type=repo_type, commit_message="Publish with drdm")
    return f"{address} ({'private' if is_private else 'public'})"
