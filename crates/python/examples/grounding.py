"""A network learns to read digits from nothing but the labels of whole sequences.

A sequence is positive if its digits never decrease. That rule is learned from symbols, and then
stands behind the network as a frozen layer. No image's own digit reaches the loss.

Usage: python grounding.py [SEED]
"""

import sys

import numpy as np
import torch
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from torch import nn

import deepdfa
from deepdfa.torch import DeepDFA

seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0
rng = np.random.default_rng(seed)
torch.manual_seed(seed)
torch.set_num_threads(1)


def sequences(count: int, length: int) -> tuple[list[list[int]], list[bool]]:
    """Half are sorted first, since few would be in order by chance."""
    digits = rng.integers(10, size=(count, length))
    digits[::2].sort(axis=1)
    return digits.tolist(), (np.diff(digits) >= 0).all(axis=1).tolist()


words, labels = (sum(part, []) for part in zip(*(sequences(1000, n) for n in range(1, 6)), strict=True))
rule = deepdfa.learn(words, labels)
layer = DeepDFA.from_model(rule).requires_grad_(False)
print(rule)

pixels, digits = load_digits(return_X_y=True)
images, new_images, digits, new_digits = train_test_split(
    torch.tensor(pixels / 16, dtype=torch.float32), digits, random_state=seed, stratify=digits
)
examples_of = [np.flatnonzero(digits == digit) for digit in range(10)]

reader = nn.Sequential(nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 10), nn.Softmax(-1))
optimizer = torch.optim.Adam(reader.parameters(), lr=0.003)
for _ in range(3000):
    words, labels = sequences(128, 4)
    luck = rng.integers(len(images), size=(128, 4))
    shown = [
        [examples_of[digit][pick % len(examples_of[digit])] for digit, pick in zip(*row, strict=True)]
        for row in zip(words, luck.tolist(), strict=True)
    ]
    accepted = layer(reader(images[torch.tensor(shown)]))
    optimizer.zero_grad()
    nn.functional.binary_cross_entropy(accepted, torch.tensor(labels).float()).backward()  # type: ignore[no-untyped-call]
    optimizer.step()

accuracy = (reader(new_images).argmax(1).numpy() == new_digits).mean()
print(f"symbol accuracy on new images: {accuracy:.3f}")
