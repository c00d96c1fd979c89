"""The rivals that a person can choose by how hard they are."""

LEVELS = {  # their policy and latency
    "easy": ("sloppy", "560/70/100"),
    "medium": ("reflex", "human"),
    "hard": ("counter", "330/54/66"),
}
