"""How a text bot that is one file of source is built and run, if it has no bot.toml."""

from pathlib import PurePath
from typing import NamedTuple


class Language(NamedTuple):
    starter: str
    """The name of its starter's file."""
    build: str
    command: str
    """In both, `{file}` stands for the file's name, and `{stem}` for that with no ending."""

    def keys_for(self, file: str) -> dict[str, str | list[str]]:
        """Those of a bot.toml."""
        stem = PurePath(file).stem
        file = f"./{file}" if file.startswith(("-", "@")) else file  # Or it would be an option.
        keys: dict[str, str | list[str]] = {"protocol": "text"}
        for key, line in ("build", self.build), ("command", self.command):
            if line:
                keys[key] = [word.format(file=file, stem=stem) for word in line.split()]
        return keys


LANGUAGES = {
    "cpp": Language("bot.cpp", "c++ -std=c++17 -O2 -o bot {file}", "./bot"),
    "java": Language(
        "Bot.java", "javac -encoding UTF-8 {file}", "java -XX:+UseSerialGC -cp . {stem}"
    ),
    "rust": Language(
        "bot.rs",
        "rustc --edition 2021 -O -C strip=debuginfo --crate-name bot {file}",
        "./bot",
    ),
    "javascript": Language("bot.js", "", "node {file}"),
}
BY_ENDING = {PurePath(language.starter).suffix: language for language in LANGUAGES.values()}


def language_of(file: PurePath) -> Language | None:
    return BY_ENDING.get(file.suffix)
