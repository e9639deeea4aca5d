"""A small open language model plays the first games of the solo benchmark, on a CPU.

It needs `pip install torch "transformers>=5.27"`. Consecutive prompts start alike, so the model
keeps its cache of keys and values, and reads only what is new.

    python examples/language_model.py
"""

import argparse
from pathlib import Path

import torch
import transformers  # type: ignore[import-not-found, unused-ignore]

import agents

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
TEMPERATURE = 0.3


class LocalModel:
    """A function from a prompt to a reply, for one call at a time."""

    def __init__(self, name: str, reply_tokens: int) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16)
        self.reply_tokens = reply_tokens
        self.cache = transformers.DynamicCache()
        self.cached_tokens: list[int] = []

    def __call__(self, prompt: str) -> str | None:
        text = self.tokenizer.apply_chat_template(
            agents.chat_messages(prompt), add_generation_prompt=True, tokenize=False
        )
        tokens = self.tokenizer.encode(text, add_special_tokens=False)
        self.keep_cache_of(tokens[:-1])
        (output,) = self.model.generate(
            torch.tensor([tokens]),
            attention_mask=torch.ones(1, len(tokens)),
            cache=self.cache,
            max_new_tokens=self.reply_tokens,
            do_sample=True,
            temperature=TEMPERATURE,
        ).tolist()
        *self.cached_tokens, last = output
        if last != self.tokenizer.eos_token_id:
            return None  # "Move: 1" may be what is left of "Move: 15"
        return str(self.tokenizer.decode(output[len(tokens) :], skip_special_tokens=True))

    def keep_cache_of(self, tokens: list[int]) -> None:
        """Cut the cache back to the start that it shares with these tokens."""
        shared = 0
        for old, new in zip(self.cached_tokens, tokens, strict=False):
            if old != new:
                break
            shared += 1
        if excess := self.cache.get_seq_length() - shared:
            self.cache.crop(-excess)


def main(model: str, games: int, reply_tokens: int, out: Path) -> None:
    torch.manual_seed(0)
    agent = agents.TextAgent(LocalModel(model, reply_tokens), retries=0)
    results = agents.solo(agent, "random", games=games, threads=1, transcripts=out)
    results.save(out / "results.json")
    print(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--games", type=int, default=1)
    parser.add_argument("--reply-tokens", type=int, default=32)
    parser.add_argument("--out", type=Path, default=Path("runs/language_model"))
    main(**vars(parser.parse_args()))
