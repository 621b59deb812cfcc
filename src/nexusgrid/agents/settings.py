"""Which model to ask and how, from the environment or a `.env` file."""

from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import Field, HttpUrl, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

OLLAMA_URL = "http://localhost:11434/v1"
ANSWER_TOKENS = 256
THINKING_TOKENS = 4096


class ModelSettings(BaseSettings):
    """Each field is read from the variable of its name in capitals."""

    model_config = SettingsConfigDict(
        env_file=".env",
        env_file_encoding="utf-8-sig",  # Windows editors may begin the file with a byte order mark
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        hide_input_in_errors=True,
        protected_namespaces=(),
        str_strip_whitespace=True,
    )

    api_base_url: HttpUrl | None = None
    model_name: str = "deepseek-r1:8b"
    api_key: SecretStr | None = None
    hf_token: SecretStr | None = None
    model_thinking: bool = False
    model_temperature: float = Field(default=0.0, ge=0, le=2)
    model_max_tokens: int | None = Field(default=None, gt=0)
    model_timeout_s: float = Field(default=120.0, gt=0, allow_inf_nan=False)
    model_retries: int = Field(default=3, ge=0)

    @field_validator("api_base_url", mode="before")
    @classmethod
    def _whole(cls, url: Any) -> Any:
        if isinstance(url, str) and "://" not in url:
            raise ValueError(f"begin it with http:// or https://, as in {OLLAMA_URL}")
        return url

    @classmethod
    def load(cls, **overrides: Any) -> Self:
        """The settings, with any overrides that are not None."""
        try:
            return cls(**{name: value for name, value in overrides.items() if value is not None})
        except UnicodeDecodeError:
            raise ValueError(".env is not UTF-8 text; save it as UTF-8 (PowerShell's > writes UTF-16)") from None

    @property
    def url(self) -> str:
        return str(self.api_base_url or OLLAMA_URL)

    @property
    def key(self) -> str:
        """API_KEY comes first, so that a Hugging Face token in the shell is not sent to another provider."""
        secret = self.api_key or self.hf_token
        return secret.get_secret_value() if secret else "ollama"

    @property
    def max_tokens(self) -> int:
        return self.model_max_tokens or (THINKING_TOKENS if self.model_thinking else ANSWER_TOKENS)

    @property
    def endpoint(self) -> str:
        """The URL without any credentials in it, fit for messages and stored results."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"

    def describe(self) -> dict[str, Any]:
        """All that shapes the model's play, and nothing secret."""
        return {
            "name": self.model_name,
            "endpoint": self.endpoint,
            "thinking": self.model_thinking,
            "temperature": self.model_temperature,
            "max_tokens": self.max_tokens,
        }
