"""Random numbers that are a function of a seed and a position, so that no thread shares a state."""

import hashlib

import numpy as np

from segmentry.cluster.compiling import inner_kernel


def derive(seed: int, *path: int | str) -> int:
    """An independent seed for each path, such as (k, "restart", 3)."""
    text = " ".join(map(str, (seed, *path)))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=7).digest())


@inner_kernel
def scramble(word: int) -> int:
    """SplitMix64's finaliser (Steele, Lea and Flood 2014, doi:10.1145/2660193.2660195)."""
    bits = np.uint64(word)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@inner_kernel
def uniform(seed: int, position: int) -> float:
    """A number in [0, 1)."""
    return (scramble(seed + position * 0x2545F4914F6CDD1D) & (2**53 - 1)) * 2.0**-53
