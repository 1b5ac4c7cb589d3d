"""A network learns to read digits from nothing but the labels of whole sequences.

A sequence's class is its largest digit. That rule is learned from symbols, and then stands
behind the network as a frozen layer. No image's own digit reaches the loss.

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

words = [rng.integers(10, size=length).tolist() for length in rng.integers(1, 5, size=5000)]
rule = deepdfa.learn(words, [max(word) for word in words])
layer = DeepDFA.from_model(rule).requires_grad_(False)
print(rule)

pixels, digits = load_digits(return_X_y=True)
images, new_images, digits, new_digits = train_test_split(
    torch.tensor(pixels / 16, dtype=torch.float32), digits, random_state=seed, stratify=digits
)

reader = nn.Sequential(nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 10), nn.Softmax(-1))
optimizer = torch.optim.Adam(reader.parameters(), lr=0.003)
for _ in range(2000):
    shown = rng.integers(len(images), size=(256, 3))
    labels = torch.tensor([layer.classes.index(largest) for largest in digits[shown].max(axis=1)])
    chances = layer(reader(images[torch.tensor(shown)]))
    optimizer.zero_grad()
    nn.functional.nll_loss(chances.log(), labels).backward()  # type: ignore[no-untyped-call]
    optimizer.step()

accuracy = (reader(new_images).argmax(1).numpy() == new_digits).mean()
print(f"symbol accuracy on new images: {accuracy:.3f}")
