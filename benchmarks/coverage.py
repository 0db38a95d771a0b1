"""How often the 95% intervals of the standings hold the true Elo, in simulated tournaments.

python -m benchmarks.coverage
"""

from tests.simulations.coverage import Scenario, coverage

SCENARIOS = [
    Scenario("2 close bots, 50 rounds", 2, 2, 50, 30, seat_luck=1),
    Scenario("2 bots, 5 rounds", 2, 2, 5, 100, seat_luck=1),
    Scenario("2 bots, often a sweep", 2, 2, 20, 600, seat_luck=1),
    Scenario("4 bots, 25 rounds", 4, 2, 25, 300, seat_luck=1),
    Scenario("4 bots, deals that suit a bot", 4, 2, 25, 300, deal_luck=1.5),
    Scenario("4 bots far apart", 4, 2, 25, 1500, seat_luck=1),
    Scenario("12 bots, 2 rounds", 12, 2, 2, 500, seat_luck=1),
    Scenario("5 bots, 4 seats, 10 rounds", 5, 4, 10, 300, seat_luck=1),
    Scenario("8 bots, 8 seats, 10 rounds", 8, 8, 10, 300, seat_luck=1),
]


def main() -> None:
    for scenario in SCENARIOS:
        print(f"{coverage(scenario, tournaments=2000):.1%}  {scenario.name}", flush=True)


if __name__ == "__main__":
    main()
