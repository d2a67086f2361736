"""The languages that we answer a person in."""


def language_for(asked: str) -> str:
    """Ours for the harness's name of a language, such as zh or zh-CN."""
    return "zh-hans" if asked.startswith("zh") else "en"
