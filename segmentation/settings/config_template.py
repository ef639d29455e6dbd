"""The commented segmentry.toml that `segmentry init` writes."""

import textwrap
from collections.abc import Mapping, Sequence

import tomli_w

from segmentry.settings.run import Settings


def commented_config(sources: Sequence[str], out: str, values: Mapping[str, object]) -> str:
    """A config file with `values` set, and every other option shown as a comment."""
    parts = [
        "# Run with: segmentry run --config segmentry.toml\n# Paths are relative to this file.\n",
        tomli_w.dumps({"source": sources[0] if len(sources) == 1 else sources, "out": out}),
    ]
    for name in sorted(Settings.model_fields, key=lambda name: name not in values):
        field = Settings.model_fields[name]
        about = " ".join(str(field.description).split())
        if name == "weights":
            weights = values.get(name) or {}
            assert isinstance(weights, dict)
            text = ",".join(f"{feature}={weight}" for feature, weight in weights.items())
            setting = tomli_w.dumps({name: text})  # A TOML table would swallow the later keys.
        elif name == "measures":
            own = values.get(name) or {}
            assert isinstance(own, dict)
            setting = tomli_w.dumps({name: ["=".join(pair) for pair in own.items()]})
        else:
            value = values.get(name, field.default)
            setting = f"{name} =\n" if value is None else tomli_w.dumps({name: value})
        comment = textwrap.fill(about, 100, initial_indent="# ", subsequent_indent="# ")
        parts.append(f"{comment}\n{'' if name in values else '# '}{setting}")
    return "\n".join(parts)
