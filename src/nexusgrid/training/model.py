"""A language model in this process, with a LoRA adapter."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, Self, cast

from pydantic import BaseModel, ValidationError

from nexusgrid import catalogue
from nexusgrid.agents.endpoint import Completion, Endpoint
from nexusgrid.agents.llm import LlmAgent
from nexusgrid.core.errors import explain
from nexusgrid.training.settings import Settings

# Transformers, PEFT and TRL are imported where they are used, because Unsloth must be imported before them.

CONTEXT_TOKENS = 4096  # the longest prompt has 2,800
ADAPTED_LAYERS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
ADAPTER_SETTINGS = "nexusgrid.json"


class _Label(BaseModel):
    """What `ADAPTER_SETTINGS` holds."""

    format: Literal[1]
    settings: Settings


def require_extra() -> None:
    if missing := [name for name in ("torch", "trl", "peft", "matplotlib") if find_spec(name) is None]:
        raise ValueError(f"{missing[0]} is not installed. Install the train extra: pip install '.[train]'")


def has_gpu() -> bool:
    import torch

    return bool(torch.cuda.is_available())


def precision(*, generating: bool = True) -> dict[str, bool]:
    """A trainer's arguments for this machine. A T4 has no bfloat16, and many CPUs only emulate it.

    A CPU that has it still generates in float32, since the weights would be converted anew for every token.
    """
    import torch

    gpu = has_gpu()
    if gpu:
        bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        bf16 = not generating and torch.cpu._is_avx512_bf16_supported()
    return {"use_cpu": not gpu, "bf16": bf16, "fp16": gpu and not bf16, "gradient_checkpointing": gpu}


def read_settings(adapter: Path) -> Settings:
    """The settings that an adapter was trained with."""
    path = adapter / ADAPTER_SETTINGS
    if not path.is_file():
        raise ValueError(f"{adapter} is not an adapter saved by nexusgrid train: it has no {ADAPTER_SETTINGS}")
    try:
        return _Label.model_validate_json(path.read_text(encoding="utf-8-sig")).settings
    except ValidationError as error:
        raise ValueError(f"{path}: {explain(error)}") from None


class LocalModel:
    """It begins with a blank adapter, which changes nothing."""

    def __init__(self, settings: Settings) -> None:
        require_extra()
        self.settings = settings
        self._unsloth = settings.four_bit and has_gpu() and find_spec("unsloth") is not None
        self.network, self.tokenizer = (_through_unsloth if self._unsloth else _through_peft)(settings)

    @classmethod
    def from_adapter(cls, adapter: Path) -> Self:
        model = cls(read_settings(adapter))
        model.load(adapter)
        return model

    def load(self, adapter: Path) -> None:
        from peft import load_peft_weights, set_peft_model_state_dict

        if not (adapter / "adapter_model.safetensors").is_file():  # PEFT would look for it on the Hub
            raise ValueError(f"{adapter} has no adapter_model.safetensors")
        set_peft_model_state_dict(self.network, load_peft_weights(str(adapter)))

    def save(self, adapter: Path) -> None:
        self.network.save_pretrained(adapter, save_embedding_layers=False)
        self.tokenizer.save_pretrained(adapter)
        label = _Label(format=1, settings=self.settings)
        (adapter / ADAPTER_SETTINGS).write_text(label.model_dump_json(indent=2) + "\n", encoding="utf-8")

    def agent(self, env: str) -> LlmAgent:
        """The `llm` agent for one episode, with this model in its endpoint's place."""
        return LlmAgent(catalogue.spec(env), cast(Endpoint, self))

    def set_training(self, training: bool) -> None:
        if self._unsloth:
            from unsloth import FastLanguageModel

            (FastLanguageModel.for_training if training else FastLanguageModel.for_inference)(self.network)
        self.network.train(training)

    def keep_full_precision(self) -> None:
        """TRL casts a 4-bit model's adapter to bfloat16, which a T4's loss scaling refuses."""
        for weight in self.network.parameters():
            if weight.requires_grad:
                weight.data = weight.data.float()

    def ask(self, messages: list[dict[str, str]], *_: object) -> Completion:
        """The likeliest reply. No schema guides it, so writing a valid action is a part of what is measured."""
        self.set_training(False)
        prompt = self.tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        ).to(self.network.device)
        asked, limit = prompt["input_ids"].shape[1], self.settings.reply_tokens
        greedy = {"do_sample": False, "repetition_penalty": 1.0, "use_cache": True}
        reply = self.network.generate(**prompt, **greedy, max_new_tokens=limit)[0, asked:]
        return Completion(
            self.tokenizer.decode(reply, skip_special_tokens=True), "", len(reply) == limit, asked, len(reply)
        )


def _lora(settings: Settings) -> dict[str, Any]:
    return {"r": settings.rank, "lora_alpha": settings.rank, "lora_dropout": 0.0, "target_modules": ADAPTED_LAYERS}


def _through_unsloth(settings: Settings) -> tuple[Any, Any]:
    from unsloth import FastLanguageModel

    base, tokenizer = FastLanguageModel.from_pretrained(
        settings.model, max_seq_length=CONTEXT_TOKENS, load_in_4bit=True
    )
    options = {"use_gradient_checkpointing": "unsloth", "random_state": settings.seed}
    return FastLanguageModel.get_peft_model(base, **_lora(settings), **options), tokenizer


def _through_peft(settings: Settings) -> tuple[Any, Any]:
    import torch
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig, set_seed

    from nexusgrid.training.prefixes import share_prefixes

    gpu = has_gpu()
    dtype = torch.bfloat16 if precision()["bf16"] else torch.float16 if gpu else torch.float32
    options: dict[str, Any] = {"device_map": {"": 0}} if gpu else {}
    if settings.four_bit:
        if not gpu or find_spec("bitsandbytes") is None:
            raise ValueError("4-bit loading needs a CUDA GPU and the train-gpu extra. Without them, use --preset cpu.")
        options["quantization_config"] = BitsAndBytesConfig(
            load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_use_double_quant=True, bnb_4bit_compute_dtype=dtype
        )
    tokenizer = AutoTokenizer.from_pretrained(settings.model)
    if tokenizer.chat_template is None:
        raise ValueError(f"model: {settings.model} has no chat template; choose an instruction-tuned model")
    base = AutoModelForCausalLM.from_pretrained(settings.model, dtype=dtype, **options)
    set_seed(settings.seed)
    network = get_peft_model(base, LoraConfig(task_type="CAUSAL_LM", **_lora(settings)))
    if not gpu:
        share_prefixes(base)
    return network, tokenizer
