"""Saving and loading pipelines: the bundled one, folders and Hub repos."""

import json
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self

import torch
from diffusers import DiffusionPipeline
from huggingface_hub import snapshot_download, try_to_load_from_cache
from transformers import Dinov2Model

from .errors import InputError
from .formats.versions import check_version
from .models.annotator import Annotator

FORMAT_VERSION = 1
BUNDLED = Path(__file__).with_name("weights")
PACKAGE = "drdm_pipeline"
OWN_COMPONENTS = ("bsdb", "pose_encoder", "unet", "annotator")
HUB_OPTIONS = ("revision", "token", "cache_dir", "local_files_only", "force_download")


def bundled_backbone(**options: Any) -> Dinov2Model:
    """The bundled annotator's DINOv2. Once it is cached, nothing goes to the network."""
    name = Annotator.load_config(BUNDLED / "annotator")["backbone"]
    dtype = options.get("dtype") or options.get("torch_dtype") or torch.float32
    if isinstance(dtype, dict):
        dtype = dtype.get("image_encoder", dtype.get("default", torch.float32))
    cache_dir = options.get("cache_dir")
    # Given the repo's name, transformers would ask the Hub for news each time; given its folder, it does not.
    cached = [try_to_load_from_cache(name, file, cache_dir) for file in ("config.json", "model.safetensors")]
    source = Path(str(cached[0])).parent if all(isinstance(file, str) for file in cached) else name
    try:
        backbone = Dinov2Model.from_pretrained(
            source,
            dtype=dtype,
            use_safetensors=True,
            cache_dir=cache_dir,
            local_files_only=options.get("local_files_only"),
        )
    except OSError as error:
        raise OSError(f"the first run needs to download {name} from huggingface.co, and could not") from error
    backbone.config.name_or_path = name
    return backbone


def _write_import_module(folder: Path, class_name: str) -> list[str]:
    """Write the one-line module through which plain diffusers finds a class; return its entry for the index."""
    # diffusers caches such modules by file name, so each name stands for exactly one content.
    module = f"drdm_{class_name.lower()}"
    (folder / f"{module}.py").write_text(f"from {PACKAGE} import {class_name}  # noqa: F401\n")
    return [module, class_name]


def _rewrite_config(path: Path, **changes: Any) -> None:
    config = json.loads(path.read_text()) | changes
    config.pop("_name_or_path", None)  # a path on this machine, which has no place in what is shared
    path.write_text(json.dumps(config, indent=2, sort_keys=True) + "\n")


class StoredPipeline(DiffusionPipeline):
    """diffusers' own folder format, read with the installed package's code and never with a repo's."""

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: str | PathLike[str] | None = None, **kwargs: Any) -> Self:
        """Load a folder or a Hub repo; with no argument, the bundled weights. In float32 unless `dtype` is given."""
        source = pretrained_model_name_or_path
        if source is None:
            source = BUNDLED
            if "image_encoder" not in kwargs:
                kwargs["image_encoder"] = bundled_backbone(**kwargs)
        folder = Path(source)
        could_be_repo = isinstance(source, str) and source.count("/") == 1 and source[0].isalnum()
        if not (folder / cls.config_name).is_file() and (folder.exists() or not could_be_repo):
            raise InputError(f"{fspath(source)}: neither a folder with a {cls.config_name} nor a Hub id (owner/name)")
        if "torch_dtype" not in kwargs:
            kwargs.setdefault("dtype", torch.float32)
        return super().from_pretrained(fspath(source), **{**kwargs, "use_safetensors": True})

    @classmethod
    def download(cls, pretrained_model_name: str, **kwargs: Any) -> str:
        options = {name: kwargs[name] for name in HUB_OPTIONS if kwargs.get(name) is not None}
        folders = (*OWN_COMPONENTS, "image_encoder", "scheduler")
        wanted = [f"{folder}/*.{suffix}" for folder in folders for suffix in ("json", "safetensors")]
        return snapshot_download(pretrained_model_name, allow_patterns=[cls.config_name, *wanted], **options)

    @classmethod
    def load_config(cls, *args: Any, **kwargs: Any) -> Any:
        loaded = super().load_config(*args, **kwargs)
        index = loaded[0] if isinstance(loaded, tuple) else loaded
        index["_class_name"] = cls.__name__
        index.update({name: [PACKAGE, index[name][1]] for name in OWN_COMPONENTS if name in index})
        return loaded

    @classmethod
    def extract_init_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        """The one step that every way of loading takes before it reads weights, so the format is checked here."""
        index = dict(config_dict)
        check_version(index.pop("_format_version", None), FORMAT_VERSION, "pipeline")
        return super().extract_init_dict(index, **kwargs)

    def save_pretrained(self, save_directory: str | PathLike[str], **kwargs: Any) -> None:
        """Write the whole pipeline, backbone included, so that it loads offline."""
        if not kwargs.get("safe_serialization", True):
            raise InputError("DRDM saves and loads weights as safetensors only")
        if Path(save_directory).is_file():
            raise InputError(f"{fspath(save_directory)}: is a file, not a folder")
        if kwargs.get("push_to_hub"):
            kwargs.setdefault("private", True)
        super().save_pretrained(fspath(save_directory), **kwargs)

    def save_config(self, save_directory: str | PathLike[str], **kwargs: Any) -> None:
        super().save_config(save_directory, **kwargs)
        folder = Path(save_directory)
        entries = {"_class_name": _write_import_module(folder, "DRDMPipeline")}
        for name in OWN_COMPONENTS:
            if (config := folder / name / "config.json").is_file():
                entries[name] = _write_import_module(config.parent, self.config[name][1])
                _rewrite_config(config)
        _rewrite_config(folder / self.config_name, _format_version=FORMAT_VERSION, **entries)

    def push_to_hub(self, repo_id: str, commit_message: str | None = None, private: bool = True, **kwargs: Any) -> Any:
        """As in diffusers, but a new repo is private unless asked otherwise."""
        return super().push_to_hub(repo_id, commit_message=commit_message, private=private, **kwargs)
