"""Compares the search strategies on examples/, over several seeds and thresholds."""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path

import summary
from runs import ROOT, Setting, configurations, tune

STRATEGIES = ["ga", "ga-unbred", "ampt-ga", "delta", "ga-unfiltered", "reinforce", "exhaustive"]
OWN = {"ga", "ga-unbred"}
UNSEEDED = {"delta", "exhaustive"}

# No cost model chooses these strategies' candidates, so they are a fair sample to judge one by.
MODEL_FREE = {"delta", "ga-unfiltered", "reinforce", "exhaustive"}


def parse_arguments() -> argparse.Namespace:
    examples = list(configurations())
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--examples", nargs="+", choices=examples, default=examples)
    parser.add_argument("--strategies", nargs="+", choices=STRATEGIES, default=STRATEGIES)
    parser.add_argument("--thresholds", nargs="+", default=["default"], metavar="REL",
                        help="relative thresholds; 'default' is each example's own")
    parser.add_argument("--seeds", type=int, default=3, help="how many seeds 'ga' and 'ga-unbred' get")
    parser.add_argument("--baseline-seeds", type=int, default=1, help="how many the other seeded strategies get")
    parser.add_argument("--max-candidates", type=int, default=40)
    parser.add_argument("--out", type=Path, default=ROOT / "build/bench", help="finished runs here are not repeated")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    settings = []
    for example, threshold, strategy in product(options.examples, options.thresholds, options.strategies):
        seeds = 1 if strategy in UNSEEDED else options.seeds if strategy in OWN else options.baseline_seeds
        settings += [Setting(example, threshold, strategy, seed + 1, options.max_candidates) for seed in range(seeds)]
    runs = [run for setting in settings if (run := tune(setting, options.out))]
    if not runs:
        raise SystemExit("none of these strategies takes any of these examples")
    text = summary.comparison(runs)

    # Stored trials make a strategy repeat its candidates, now with the other profile's predictions.
    sample = [run for run in runs if run.setting.strategy in MODEL_FREE and run.setting.seed == 1
              and run.setting.threshold == options.thresholds[0]]
    if sample:
        again = [tune(replace(run.setting, hardware="ampt-ga"), options.out) for run in sample]
        text += "\n" + summary.correlations(sample + [run for run in again if run])

    (options.out / "summary.md").write_text(text)
    summary.plot(runs, options.out / "strategies.png")
    print(f"{text}\nThe tables and the plot are in {options.out}.")


if __name__ == "__main__":
    main()
