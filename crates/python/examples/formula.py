"""A network learns to tell four kinds of tile from a formula and the labels of whole walks.

A walk succeeds if it finds a key, then a door, and never lava. A tile is shown as an image of one
of the digits 0 to 3. No image's own tile reaches the loss.

Usage: python formula.py [SEED]
"""

import sys
from pathlib import Path

import torch
from sklearn.datasets import load_digits
from torch import nn

import deepdfa
from deepdfa.torch import DeepDFA

torch.manual_seed(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
torch.set_num_threads(1)

tiles = ["floor", "key", "door", "lava"]
task = deepdfa.load(Path(__file__).with_name("task.ltlf"))
layer = DeepDFA.from_model(task, symbols=tiles).requires_grad_(False)

pixels, digits = load_digits(n_class=len(tiles), return_X_y=True)
images = torch.tensor(pixels / 16, dtype=torch.float32)
seen, new = torch.randperm(len(images)).tensor_split([500])
walks = seen[torch.randint(len(seen), (4000, 4))]
succeeded = task.predict([[tiles[digit] for digit in walk] for walk in digits[walks.numpy()]])
labels = torch.tensor(succeeded, dtype=torch.float32)

reader = nn.Sequential(nn.Linear(64, len(tiles)), nn.Softmax(-1))
optimizer = torch.optim.Adam(reader.parameters(), lr=0.01)
for batch in torch.randint(len(walks), (500, 256)):
    chances = layer(reader(images[walks[batch]]))
    optimizer.zero_grad()
    nn.functional.binary_cross_entropy(chances, labels[batch]).backward()  # type: ignore[no-untyped-call]
    optimizer.step()

accuracy = (reader(images[new]).argmax(1).numpy() == digits[new.numpy()]).mean()
print(f"symbol accuracy on new images: {accuracy:.3f}")
