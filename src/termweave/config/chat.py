"""A chat model as a system of an experiment."""

from pydantic import Field

from termweave.config.base import Section
from termweave.config.networks import SearchSettings


class ChatDecoding(SearchSettings):
    """The defaults give what `transformers`' `generate` gives without sampling."""

    beam: int = Field(1, gt=0, description="Hypotheses a sentence")
    length_reward: float = Field(0, ge=0, description="Nats a token, up to the expected length")
    length_penalty: float = Field(
        0, ge=0, description="The power of the length that divides a score"
    )
    repeat_cost: float = Field(0, ge=0, description="Nats for repeating three tokens")


class ChatSettings(Section):
    model: str | None = Field(
        None, description="A Hugging Face name or folder, or an endpoint's address"
    )
    model_name: str | None = Field(None, description="The model that an endpoint is asked for")
    prompt: str | None = Field(None, description="A file with a prompt in place of ours")
