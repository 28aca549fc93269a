"""Simulated LBP-TOP features, for timing the liveness classifiers at the paper's size."""

import numpy as np

FRAMES_PER_VIDEO = 25
FACTORS = 24


def histograms(count, seed, planes=9, bins=59):
    """(count, planes * bins) float32 histograms and their labels, 1 for live.

    Each video has its own person and light, and a quarter of them are live. The three kinds of
    attack each shift the bins their own way, by so little that the classes overlap."""
    world, random = np.random.default_rng(0), np.random.default_rng((1, seed))
    usual = world.normal(size=planes * bins)
    factors = (
        world.normal(size=(FACTORS, planes * bins)) / np.arange(2, FACTORS + 2)[:, None] ** 0.5
    )
    kinds = 0.5 * world.normal(size=(4, FACTORS))
    videos = np.arange(count) // FRAMES_PER_VIDEO
    looks = random.normal(size=(videos[-1] + 1, FACTORS))
    mix = (looks[videos] + kinds[videos % 4] + 0.5 * random.normal(size=(count, FACTORS))) / 8
    logits = (usual + mix @ factors).astype(np.float32)
    logits += 0.12 * random.standard_normal(logits.shape, np.float32)
    shares = np.exp(logits).reshape(count, planes, bins)
    shares /= shares.sum(axis=2, keepdims=True)
    return shares.reshape(count, -1), (videos % 4 == 0).astype(int)
