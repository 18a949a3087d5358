"""How often the replay baseline fails a suite that has not changed, and one episode that has."""

import random

from pytest_gates.replay.baseline import Record, is_worse

SUITES = 5000
SIZES = ((1, 8), (20, 8), (200, 8), (1, 30), (20, 30), (200, 30))
FALLS = ((1.0, 0.0), (0.9, 0.1), (1.0, 0.5), (0.9, 0.6))


def main() -> None:
    draws = random.Random(0)
    falls = " | ".join(f"{before:g} to {now:g}" for before, now in FALLS)
    print(f"| Episodes | k | False alarms, at 0.5 | At mixed rates | {falls} |")
    print("|---" * (4 + len(FALLS)) + "|")
    for episodes, k in SIZES:
        even = [0.5] * episodes
        mixed = [draws.uniform(0.5, 1) for _ in range(episodes)]
        shares = [alarms(draws, [(p, p) for p in rates], k, episodes) for rates in (even, mixed)]
        shares += [alarms(draws, [fall], k, episodes) for fall in FALLS]
        print(f"| {episodes} | {k} | " + " | ".join(f"{share:.1%}" for share in shares) + " |")


def alarms(draws: random.Random, rates: list[tuple[float, float]], k: int, episodes: int) -> float:
    """The share of suites, each with a fresh baseline, in which any of these episodes fails."""

    def run(rate: float) -> Record:
        return Record(sum(draws.random() < rate for _ in range(k)), k)

    failed = 0
    for _ in range(SUITES):
        failed += any(is_worse(run(before), run(now), episodes) for before, now in rates)
    return failed / SUITES


if __name__ == "__main__":
    main()
