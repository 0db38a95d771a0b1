"""A tuning as it is played."""

from rich.console import RenderableType

from ninehole_server.scheduler.endpoints import Endpoints
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.spectate.live_state import LiveState
from ninehole_server.terminal.console import make_table, say
from ninehole_server.terminal.live.progress import BarDisplay
from ninehole_server.terminal.reports.tunings import effects_table
from ninehole_server.util.text import listed, params_text


class TuningDisplay(BarDisplay):
    """It shows no margin, as only that of the confirmation can be trusted."""

    _generations_shown = 0

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        super().started(live, endpoints)
        if self.confirming:
            say(self.console, "The best params now play the bot as it was given, on fresh deals.")
            return
        terms, (bot, *rivals) = live.tournament.tuning_terms, live.tournament.names
        rival = "the best so far" if terms.self_play else listed(rivals)
        size = f"{terms.generations} generations of {terms.candidates} candidates"
        say(self.console, f"Tuning {bot} against {rival}, in {size}.")

    def saved(self, live: LiveState, batch: Unsaved) -> None:
        super().saved(live, batch)
        if self.confirming or self.console.is_interactive or not live.outcome:
            return
        if (over := live.outcome["generations_over"]) > self._generations_shown:
            self._generations_shown, best = over, params_text(live.outcome["params"])
            say(self.console, f"After generation {over}, the best so far: {best}")

    def below_the_bar(self, live: LiveState) -> list[RenderableType]:
        if self.confirming or not (live.outcome and live.outcome["effects"]):
            return []
        return [make_table(*effects_table(live.outcome, self.console.options.ascii_only))]
