"""A small sentence-embedding model, run locally through ONNX. Needs the `semantic` extra."""

import os
from collections.abc import Callable
from typing import Any

from curator.errors import Unavailable

# Claims never leave the machine, and neither does word of their being searched.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import numpy
import onnxruntime
import tokenizers

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = ("tokenizer.json",)
_CONNECT_SECONDS = 10
_MOST_TOKENS = 256
_MOST_CHARACTERS = 4000
_HINT = "Set `curate config semantic_model` to a model's name or folder, or `curate config semantic false`."


class Embedder:
    def __init__(self, weights: str, tokenizer: str) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = min(4, os.cpu_count() or 1)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(tokenizer).compile()
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            self.dimensions = len(self.embed("probe"))
        except Exception as error:  # Neither library has a narrower common base.
            raise Unavailable(f"The model {weights} cannot be used: {error}", _HINT) from None

    def embed(self, text: str) -> Any:
        """A unit vector. One text at a time: in a quantised model, the others of a batch would shift it."""
        text = text[:_MOST_CHARACTERS].encode(errors="replace").decode()
        ids = self._tokenizer.encode(text, padding=None, truncation=None).ids
        tokens = numpy.array([ids[:_MOST_TOKENS]], dtype=numpy.int64)
        inputs = {"input_ids": tokens, "attention_mask": tokens * 0 + 1, "token_type_ids": tokens * 0}
        states = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        vector = states.mean(axis=0) if states.ndim == 2 else states
        return vector / max(float(numpy.linalg.norm(vector)), 1e-9)


def local_files(model: str) -> tuple[str, str] | None:
    """The weights and the tokenizer, if this machine has them. `model` is a folder or a Hugging Face name."""
    folder = os.path.expanduser(model)
    if os.path.isdir(folder) or model.startswith(("/", "~", ".")):
        if files := _pick(lambda name: os.path.join(folder, name)):
            return files
        raise Unavailable(f"{folder} does not hold tokenizer.json and onnx/model.onnx.", _HINT)
    from huggingface_hub import try_to_load_from_cache

    try:
        return _pick(lambda name: try_to_load_from_cache(model, name))
    except ValueError:
        raise Unavailable(f"{model} is neither a folder nor the name of a model.", _HINT) from None


def download(model: str) -> tuple[str, str]:
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

    def fetch(name: str) -> str | None:
        try:
            return str(hf_hub_download(model, name))
        except errors.LocalEntryNotFoundError:
            raise  # The hub is out of reach.
        except errors.EntryNotFoundError:
            return None

    try:
        # A download would retry a dead network for half a minute.
        get_hf_file_metadata(hf_hub_url(model, _TOKENIZER[0]), timeout=_CONNECT_SECONDS)
        files = _pick(fetch)
    except Exception as error:  # The hub passes on the errors of whichever HTTP library it uses.
        raise Unavailable(
            f"The model {model} could not be downloaded ({type(error).__name__}).", _HINT
        ) from None
    if not files:
        raise Unavailable(f"The model {model} has no ONNX weights or no tokenizer.json.", _HINT)
    return files


def _pick(locate: Callable[[str], object]) -> tuple[str, str] | None:
    def first(names: tuple[str, ...]) -> str:
        return next(
            (path for path in map(locate, names) if isinstance(path, str) and os.path.isfile(path)), ""
        )

    tokenizer = first(_TOKENIZER)
    weights = tokenizer and first(_WEIGHTS)
    return (weights, tokenizer) if weights else None
