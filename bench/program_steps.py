"""Small but real PyTorch programs. Each is run for a while first, so that its data has its true structure.

The data is scikit-learn's two sample photographs, and the text of Python's own manual.
"""

import importlib.util
import sys
from collections.abc import Callable, Iterable
from itertools import pairwise
from pydoc_data.topics import topics
from typing import Any

from frameworks import torch

if importlib.util.find_spec("sklearn") is None:
    print("Benchmarks of real programs skipped: they need scikit-learn's photographs", file=sys.stderr)
    sys.exit(0)

from sklearn.datasets import load_sample_images

Step = Callable[[], object]
nn = torch.nn


def patches(height: int, width: int, count: int) -> Any:
    """Return that many random patches of the photographs, one to a row."""
    photos = torch.stack([torch.tensor(photo) for photo in load_sample_images().images]) / 255
    every = photos.unfold(1, height, 1).unfold(2, width, 1)
    places = tuple(torch.randint(extent, (count,)) for extent in every.shape[:3])
    return every[places].reshape(count, -1)


def after(steps: int, step: Step) -> Step:
    for _ in range(steps):
        step()
    return step


def trained(parameters: Iterable[Any], loss: Callable[[], Any], steps: int) -> Step:
    adam = torch.optim.Adam(parameters, 5e-4)

    def step() -> None:
        adam.zero_grad()
        loss().backward()
        adam.step()

    return after(steps, step)


def perceptron(widths: list[int], activation: Any) -> Any:
    layers = [module for pair in pairwise(widths) for module in (nn.Linear(*pair), activation())]
    return nn.Sequential(*layers[:-1])


def squared_distances(x: Any, y: Any) -> Any:
    return (x.square().sum(1, keepdim=True) + y.square().sum(1) - 2 * x @ y.T).clamp(min=0)


def language_model() -> Step:
    words = " ".join(topics.values()).split()
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    text = torch.tensor([numbers[word] for word in words[: 16 * 513]]).view(16, 513)
    embed, head = nn.Embedding(len(numbers), 768), nn.Linear(768, len(numbers))
    blocks = nn.TransformerEncoder(
        nn.TransformerEncoderLayer(768, 12, 3072, 0, "gelu", batch_first=True, norm_first=True),
        2,
        None,
        False,
    )
    mask = nn.Transformer.generate_square_subsequent_mask(512, "cuda")

    def loss() -> Any:
        # The fused attention kernels would hide their products.
        with nn.attention.sdpa_kernel(nn.attention.SDPBackend.MATH):
            logits = head(blocks(embed(text[:, :-1]), mask))
        return nn.functional.cross_entropy(logits.flatten(0, 1), text[:, 1:].flatten())

    return trained(nn.ModuleList([embed, blocks, head]).parameters(), loss, 20)


def autoencoder() -> Step:
    x, model = patches(16, 16, 16384), perceptron([768, 2048, 512, 2048, 768], nn.ReLU)
    return trained(model.parameters(), lambda: nn.functional.mse_loss(model(x), x), 60)


def heat_equation() -> Step:
    model, points = perceptron([2, 256, 256, 256, 1], nn.Tanh), torch.rand(100000, 2, requires_grad=True)

    def gradient(values: Any) -> Any:
        return torch.autograd.grad(values.sum(), points, create_graph=True)[0]

    def loss() -> Any:
        u = model(points)[:, 0]
        slopes = gradient(u)
        residual = slopes[:, 1] - 0.1 * gradient(slopes[:, 0])[:, 0]
        return residual.square().mean() + (u - (3 * points[:, 0]).sin()).square().mean()

    return trained(model.parameters(), loss, 20)


def recurrent_network() -> Step:
    rows = patches(8, 64, 4096).view(4096, 3, 8, 64).permute(2, 0, 1, 3).flatten(2)
    cell, head = nn.GRUCell(192, 1024), nn.Linear(1024, 192)

    def loss() -> Any:
        state = None
        for row in rows[:-1]:
            state = cell(row, state)
        return nn.functional.mse_loss(head(state), rows[-1])

    return trained([*cell.parameters(), *head.parameters()], loss, 20)


def gaussian_process() -> Step:
    x = patches(2, 2, 12000)
    kernel, probes = torch.exp(-squared_distances(x, x) / 0.05), torch.randn(12000, 256)
    return lambda: kernel @ torch.linalg.qr(kernel @ probes).Q


def diffusion_map() -> Step:
    x = patches(2, 2, 6000)
    markov = torch.softmax(-squared_distances(x, x) / 0.02, 1)
    return lambda: torch.linalg.matrix_power(markov, 8)


def k_means() -> Step:
    x = patches(8, 8, 200000)
    centres = x[:1024].clone()

    def step() -> None:
        members = torch.zeros(len(x), len(centres)).scatter_(
            1, squared_distances(x, centres).argmin(1, True), 1
        )
        centres.copy_(members.T @ x / members.sum(0).clamp(min=1)[:, None])

    return after(3, step)


def gaussian_mixture() -> Step:
    x = patches(8, 8, 100000)
    weights = torch.softmax(-squared_distances(x, x[:16]), 1).T[:, :, None]

    def step() -> Any:
        covariances = (weights * x).mT @ x / weights.sum(1, True) + 0.01 * torch.eye(192)
        return (x @ torch.linalg.inv(torch.linalg.cholesky(covariances)).mT).square().sum(2)

    return step


def principal_components() -> Step:
    x = patches(11, 6, 1000000)
    x -= x.mean(0)
    return lambda: x @ torch.linalg.eigh(x.T @ x).eigenvectors


def nonnegative_factors() -> Step:
    x, w, h = patches(32, 32, 20000), torch.rand(20000, 256), torch.rand(256, 3072)

    def step() -> None:
        h.mul_(w.T @ x / (w.T @ w @ h))
        w.mul_(x @ h.T / (w @ (h @ h.T)))

    return after(100, step)


def newton_schulz() -> Step:
    x = patches(32, 32, 8192).T.contiguous()
    x /= x.norm()
    return after(10, lambda: x.copy_(1.5 * x - 0.5 * (x @ x.T) @ x))


def correlated_samples() -> Step:
    covariance = torch.cov(patches(32, 32, 16384).T.double()) + 1e-4 * torch.eye(3072)
    factor, noise = torch.linalg.cholesky(covariance).to(torch.get_default_dtype()), torch.randn(3072, 8192)
    return lambda: factor @ noise


PROGRAMS: dict[str, Callable[[], Step]] = {
    "Training a transformer": language_model,
    "Training a ReLU autoencoder": autoencoder,
    "Training on the heat equation": heat_equation,
    "Training a recurrent network": recurrent_network,
    "Subspace iteration on a Gaussian kernel": gaussian_process,
    "Powers of a Markov matrix": diffusion_map,
    "k-means": k_means,
    "Gaussian mixture": gaussian_mixture,
    "Principal components": principal_components,
    "Non-negative matrix factorisation": nonnegative_factors,
    "Newton-Schulz iteration": newton_schulz,
    "Sampling through a Cholesky factor": correlated_samples,
}
