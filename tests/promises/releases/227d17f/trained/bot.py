from pathlib import Path

from sample_bots.champion import Champion


class MyChampion(Champion):
    def __init__(self):
        super().__init__(Path(__file__).parent / "weights")
