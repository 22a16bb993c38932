"""Turns the benchmark's runs into Markdown tables and a plot."""

from collections import defaultdict
from pathlib import Path
from statistics import median

from matplotlib.figure import Figure
from scipy.stats import spearmanr

from runs import Run

Case = tuple[str, str]  # example and threshold


def by_case(runs: list[Run]) -> dict[Case, dict[str, list[Run]]]:
    cases: dict[Case, dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        cases[run.setting.example, run.setting.threshold][run.setting.strategy].append(run)
    return cases


def table(header: list[str], rows: list[list[str]]) -> str:
    return "".join("| " + " | ".join(row) + " |\n" for row in [header, ["---"] * len(header), *rows])


def spread(values: list[float], form: str) -> str:
    middle, low, high = (format(value, form) for value in (median(values), min(values), max(values)))
    return middle if low == high else f"{middle} ({low}-{high})"


def comparison(runs: list[Run]) -> str:
    """Medians over the seeds, with their range. The best known gain is the highest median of any strategy.

    Times are those of the first seed, which has no stored trials to draw on.
    """
    rows = []
    for (example, threshold), strategies in by_case(runs).items():
        best_gain = max(median(run.speedup for run in each) for each in strategies.values()) - 1
        for strategy, each in strategies.items():
            speedups = [run.speedup for run in each]
            cut_short = any(run.report["search"]["stopped"] != "converged" for run in each)
            rows.append([example, threshold, strategy, spread(speedups, ".2f"),
                         f"{(median(speedups) - 1) / best_gain:.0%}" if best_gain > 0 else "-",
                         f"{sum(s - 1 >= 0.95 * best_gain for s in speedups)} of {len(each)}" if best_gain else "-",
                         spread([run.candidates for run in each], ".0f") + ("+" if cut_short else ""),
                         f"{each[0].wall_seconds:.0f}", f"{each[0].own_share:.1%}"])
    header = ["Example", "Threshold", "Strategy", "Speedup", "Share of best gain", "Seeds at 95%", "Candidates",
              "Seconds", "Own time"]
    return table(header, rows)


def correlations(runs: list[Run]) -> str:
    """Spearman's rank correlation of predicted and measured speedups, for each example and hardware profile."""
    pairs: dict[str, dict[str, set[tuple[float, float]]]] = defaultdict(lambda: defaultdict(set))
    for run in runs:
        for trial in run.report["trials"]:
            if trial["phase"] == "search" and trial["speedup"] is not None:
                pairs[run.setting.example][run.setting.hardware].add((trial["predicted_speedup"], trial["speedup"]))
    profiles = sorted({run.setting.hardware for run in runs}, reverse=True)
    rows = [[example, str(len(each[profiles[0]])), *(f"{spearmanr(list(each[name]))[0]:.2f}" for name in profiles)]
            for example, each in pairs.items() if len(each[profiles[0]]) > 2]
    return table(["Example", "Candidates", *profiles], rows)


def plot(runs: list[Run], file: Path) -> None:
    """Speedup against candidates run: a panel for each case, and a point for each seed."""
    cases = by_case(runs)
    columns = min(3, len(cases))
    rows = -(-len(cases) // columns)
    figure = Figure(figsize=(4 * columns, 3 * rows + 0.5), layout="constrained")
    names = list(dict.fromkeys(run.setting.strategy for run in runs))
    legend = {}
    for panel, ((example, threshold), strategies) in enumerate(cases.items(), 1):
        axes = figure.add_subplot(rows, columns, panel, xscale="log", xlabel="candidates run", ylabel="speedup")
        axes.set_title(example if threshold == "default" else f"{example}, rel {threshold}")
        axes.axhline(1, color="0.8", zorder=0)
        axes.set_xlim(0.8, 2 * max(run.candidates for run in runs) + 1)
        for strategy, each in strategies.items():
            style = names.index(strategy)
            legend[strategy] = axes.scatter([run.candidates for run in each], [run.speedup for run in each],
                                            color=f"C{style}", marker="oXsD^vP"[style], alpha=0.8)
    figure.suptitle(" ", fontsize=22)  # room for the legend
    figure.legend(legend.values(), legend.keys(), loc="upper center", ncol=len(legend), frameon=False)
    figure.savefig(file, dpi=80)
