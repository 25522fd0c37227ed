# %% [markdown]
# # Behaviour cloning and DAgger
#
# Write `clone` and `dagger`. README.md has the questions. With a scripted teacher, none of this
# needs a display.

# %%
import numpy as np
import torch
from torch import nn

import corrigo

TRACK = "glacier"
TEACHER = "expert"  # With "person" a window opens, and you are the teacher.
METHOD = "dagger"  # With "takeover", the teacher only steps in.
SECONDS = 40  # Of the teacher's time, in each round.
SEED = 0  # Choose your own. With the same seed as someone else, you may get the same weights.


def examples(rounds):
    """The observations (n, 28) and labels (n, 2) of all these rounds, where there is a label."""
    observations = np.concatenate([each.observations for each in rounds])
    labels = np.concatenate([each.labels for each in rounds])
    labelled = ~np.isnan(labels).all(axis=1)
    # Someone who only steered has let the throttle be, so what was done is its label.
    actions = np.concatenate([each.actions for each in rounds]).astype(np.float32)
    labels = np.where(np.isnan(labels), actions, labels)
    return torch.tensor(observations[labelled]), torch.tensor(labels[labelled])


class Network(nn.Module):
    """From raw observations to (steering, throttle). It scales its inputs by these examples."""

    def __init__(self, observations):
        super().__init__()
        self.register_buffer("mean", observations.mean(0))
        self.register_buffer("spread", observations.std(0).clamp(min=0.1))
        self.layers = nn.Sequential(
            nn.Linear(28, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 2)
        )

    def forward(self, observations):
        return self.layers((observations - self.mean) / self.spread)


# %% [markdown]
# ## Step 1: behaviour cloning
#
# Train a new `Network` to give these labels for these observations. Squared error, Adam at a
# learning rate of 0.003, and 1,500 batches of 256 are enough.


# %%
def clone(observations, labels):
    """Return the trained network."""
    # BEGIN SOLUTION
    network = Network(observations)
    optimiser = torch.optim.Adam(network.parameters(), 0.003)
    for _ in range(1500):
        batch = torch.randint(len(labels), (256,))
        loss = nn.functional.mse_loss(network(observations[batch]), labels[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return network
    # END SOLUTION


# %% [markdown]
# ## Step 2: DAgger
#
# Round 1 is a demonstration: `collect(None, 0)`. In each later round the last network drives, and
# the teacher labels what it meets: `collect(network, number)`. Clone *all* rounds so far each time.


# %%
def collect(driver, seed):
    method = "bc" if driver is None else METHOD
    return corrigo.collect(
        driver, TRACK, method=method, teacher=TEACHER, seconds=SECONDS, seed=seed
    )


def dagger(count):
    """Return the last network, and a list of what each of the `count` rounds collected."""
    # BEGIN SOLUTION
    network, rounds = None, []
    for number in range(count):
        rounds.append(collect(network, number))
        network = clone(*examples(rounds))
    return network, rounds
    # END SOLUTION


# %% [markdown]
# ## Compare them at equal teacher time, and hand in

# %%
if __name__ == "__main__":
    torch.manual_seed(SEED)
    cloned = clone(*examples([collect(None, seed) for seed in range(5)]))
    corrected, rounds = dagger(5)
    for name, network in (("Cloning", cloned), ("DAgger", corrected)):
        print(name, corrigo.examine(network, TRACK, laps=10))
    corrigo.save_learner("hand-in", corrected, data=rounds)
    print("Now run: corrigo pack hand-in --out YOUR-NAME.corrigo")
