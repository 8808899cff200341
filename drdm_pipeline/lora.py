"""LoRA adapters on the UNet, in diffusers' own file format."""

import json
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from diffusers.loaders.lora_base import LORA_ADAPTER_METADATA_KEY, LORA_WEIGHT_NAME_SAFE, LoraBaseMixin
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from .errors import InputError
from .formats.files import blaming, readable_file, writing
from .formats.versions import check_version
from .storage import HUB_OPTIONS

if TYPE_CHECKING:
    from peft import LoraConfig

FORMAT_VERSION = 1
VERSION_KEY = "drdm_format_version"
COMPONENT = "unet"
PREFIX = f"{COMPONENT}."


def lora_config(unet: nn.Module, rank: int, alpha: float | None = None) -> "LoraConfig":
    """An adapter on every linear layer and convolution of `unet`. `alpha` is the rank unless given."""
    from peft import LoraConfig

    layers = [name for name, layer in unet.named_modules() if isinstance(layer, nn.Linear | nn.Conv2d)]
    return LoraConfig(r=rank, lora_alpha=alpha or rank, target_modules=layers)


def _find(source: str | PathLike[str], weight_name: str, hub_options: dict[str, Any]) -> Path:
    path = Path(source)
    if isinstance(source, str) and source.count("/") == 1 and source[0].isalnum() and not path.parent.exists():
        return path if path.suffix == ".safetensors" else Path(hf_hub_download(source, weight_name, **hub_options))
    return path / weight_name if path.is_dir() else path


def read_lora(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """A file's tensors and its peft config, the keys of both with `PREFIX`."""
    try:
        with safe_open(readable_file(path), "pt") as file:
            metadata, names = file.metadata() or {}, file.keys()
            version = json.loads(metadata.get(VERSION_KEY, "1"))  # diffusers' own writer records none
            config = json.loads(metadata.get(LORA_ADAPTER_METADATA_KEY, "{}"))
            tensors = {name: file.get_tensor(name) for name in names}
    except (SafetensorError, json.JSONDecodeError) as error:
        raise InputError("not a whole safetensors file, the only kind that is loaded") from error
    check_version(version, FORMAT_VERSION, "LoRA")
    if not (tensors and config):
        raise InputError("not a LoRA that records its rank and alpha: write it with save_lora_weights")
    return tensors, config


def _check_fit(tensors: dict[str, Tensor], unet: nn.Module) -> None:
    """diffusers would only warn, and leave the pipeline unchanged or half adapted."""
    layers = {PREFIX + name: layer for name, layer in unet.named_modules()}
    for name, tensor in tensors.items():
        layer, _, factor = name.partition(".lora_")
        weight = getattr(layers.get(layer), "weight", None)
        outer = slice(1, None) if factor == "A.weight" else slice(0, 1)
        if weight is None or not factor or tensor.shape[outer] != weight.shape[outer]:
            raise InputError(f"this LoRA was made for another model: {name} does not fit")


class LoraMixin(LoraBaseMixin):
    """Besides these methods, diffusers gives `unload_lora_weights`, `set_adapters`, `disable_lora` and their kin."""

    _lora_loadable_modules = [COMPONENT]  # noqa: RUF012

    def load_lora_weights(
        self,
        pretrained_model_name_or_path: str | PathLike[str],
        adapter_name: str | None = None,
        *,
        weight_name: str = LORA_WEIGHT_NAME_SAFE,
        **hub_options: Any,
    ) -> None:
        """Attach the LoRA in a file, a folder or a Hub repo, with the rank and alpha that it was saved with."""
        if unknown := hub_options.keys() - {*HUB_OPTIONS, "subfolder"}:
            raise InputError(f"load_lora_weights does not take {', '.join(sorted(unknown))}")
        path = _find(pretrained_model_name_or_path, weight_name, hub_options)
        with blaming(path):
            tensors, config = read_lora(path)
            _check_fit(tensors, self.unet)
        self.unet.load_lora_adapter(
            tensors, prefix=COMPONENT, metadata=config, adapter_name=adapter_name, _pipeline=self
        )

    def save_lora_weights(
        self,
        save_directory: str | PathLike[str],
        adapter_name: str | None = None,
        *,
        weight_name: str = LORA_WEIGHT_NAME_SAFE,
    ) -> None:
        """Write an attached adapter. Its name is needed only if there are several."""
        from peft import get_peft_model_state_dict

        configs = self._adapter_configs
        name = next(iter(configs)) if adapter_name is None and len(configs) == 1 else adapter_name
        if name not in configs:
            raise InputError(f"name one of the adapters: {', '.join(configs)}" if configs else "no LoRA is attached")
        tensors = get_peft_model_state_dict(self.unet, adapter_name=name)
        config = {PREFIX + key: value for key, value in configs[name].to_dict().items()}
        metadata = {
            "format": "pt",
            VERSION_KEY: str(FORMAT_VERSION),
            LORA_ADAPTER_METADATA_KEY: json.dumps(config, default=sorted, sort_keys=True),  # peft holds names in sets
        }
        with writing(Path(save_directory, weight_name)) as draft:
            save_file({PREFIX + key: tensor.contiguous() for key, tensor in tensors.items()}, draft, metadata)

    def fuse_lora(self, components: list[str] | None = None, lora_scale: float = 1.0, **kwargs: Any) -> None:
        """Add the adapters into the UNet's weights, where they stay after `unload_lora_weights`."""
        if not self._adapter_configs:
            raise InputError("no LoRA is attached")
        super().fuse_lora(components or [COMPONENT], lora_scale, **kwargs)

    def unfuse_lora(self, components: list[str] | None = None, **kwargs: Any) -> None:
        super().unfuse_lora(components or [COMPONENT], **kwargs)

    def save_pretrained(self, save_directory: str | PathLike[str], **kwargs: Any) -> None:
        # An adapter renames the layers that it wraps, so such a folder would load with those layers untrained.
        if self._adapter_configs:
            raise InputError(
                f"cannot save {fspath(save_directory)} with a LoRA attached: call save_lora_weights(), "
                "or fuse_lora() and unload_lora_weights() first"
            )
        super().save_pretrained(save_directory, **kwargs)

    @property
    def _adapter_configs(self) -> dict[str, "LoraConfig"]:
        return getattr(self.unet, "peft_config", {})
