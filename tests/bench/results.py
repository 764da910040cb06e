"""One workload's times, and its verdict against the target."""

from dataclasses import dataclass, field

MAX_MEAN_ERROR_8_BIT = 0.05
# How many times as fast as the fastest peer. S2 is judged against the copy.
TARGETS = {
    **{"G1": 1.15, "G2": 1.6, "G3": 3, "G4": 4, "G5": 5, "W1": 3.5, "W2": 2.5, "W3": 1.5},
    **{"S1": 6, "D1": 6, "C1": 2, "C2": 2, "C3": 4},
    **{"P0": 1, "P1": 1.35, "P2": 1.8, "P3": 1.5, "P4": 1.9, "P5": 3, "P6": 2},
    **{"H1": 2.5, "H2": 2.3, "H3": 1, "C4": 3, "C5": 5, "C6": 1},
}
MAX_TIME_OVER_COPY = 1.25


@dataclass
class Result:
    name: str
    unit: str
    times: dict[str, float] = field(default_factory=dict)
    right: bool = True

    def add(self, label: str, time: float, note: str = "") -> None:
        self.times[label] = time
        print(f"{self.name}  {label:28} {time:8.2f} {self.unit}  {note}")

    def add_checked(self, label: str, time: float, mismatches: int, mean_error: float) -> None:
        self.add(label, time, f"{mismatches} mismatches, mean error {mean_error:.2g}")
        if label == "Warplens":
            self.right = mismatches == 0 and mean_error <= MAX_MEAN_ERROR_8_BIT

    def conclude(self) -> bool:
        """Prints the ratios. True if Warplens is right and meets the target."""
        ours = self.times["Warplens"]
        fastest = min(self.times.keys() - {"Warplens", "copy"}, key=self.times.__getitem__)
        speedup = self.times[fastest] / ours
        line = f"{self.name}  => {speedup:.2f}x as fast as {fastest}"
        if "copy" in self.times:
            line += f", {ours / self.times['copy']:.2f}x the copy's time"
        if self.name in TARGETS:
            met = speedup >= TARGETS[self.name]
        else:
            met = ours <= MAX_TIME_OVER_COPY * self.times["copy"]
        print(f"{line}; target {'met' if met else 'missed'}{'' if self.right else '; WRONG'}\n")
        return met and self.right
