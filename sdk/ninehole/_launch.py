"""The process of a Python bot: `python -P -m ninehole._launch FILE [--warn | --judge]`.

With `--warn` it prints its warnings, for when its author sees its output and no host shows them.
With `--judge` it does not play, but values the moves that it is asked about.
"""

# ruff: noqa: E402
import gc

gc.disable()  # Until `main`. The imports make next to no garbage, and collecting slows them down.

import faulthandler
import json
import os
import signal
import sys
from pathlib import Path

import grpc

from ninehole import _client, _judging, _loader, _printing, _trial, _wire
from ninehole._bot import missing_class_methods
from ninehole._greeting import Greeting
from ninehole._params import Misfit, float_params, misfits


def main() -> None:
    gc.freeze()  # Or each full collection walks the SDK's modules, on the bot's clock and at exit.
    gc.enable()
    faulthandler.enable()
    if sys.platform != "win32":  # The host sends this to a bot that has hung, to learn where.
        faulthandler.register(signal.SIGUSR1, all_threads=False, chain=True)
    path, params = Path(sys.argv[1]), json.loads(os.environ[_wire.PARAMS_VARIABLE])
    options, sys.argv = sys.argv[2:], [str(path)]
    to_host = _judging.claim_standard_output() if _judging.OPTION in options else None
    if not options:  # What a remote bot prints is its author's own, and is never sent.
        _printing.note_all_printing()
    try:
        kind = _loader.load(path, params)
    except _loader.LoadError as error:
        _wire.exit_with(_wire.REFUSAL_MARK, str(error))
    trial = os.environ.get(_wire.TRIAL_VARIABLE)
    if trial and (reason := _trial.refusal(kind, params, trial)):
        _wire.exit_with(_wire.REFUSAL_MARK, reason)
    if to_host:
        return _judging.serve(kind, params, to_host)
    found = [*misfits(kind, params), *(Misfit(text, True) for text in missing_class_methods(kind))]
    greeting = Greeting(
        kind.__name__,
        refusals=tuple(misfit.message for misfit in found if misfit.serious),
        warnings=tuple(misfit.message for misfit in found if not misfit.serious),
        float_params=tuple(float_params(kind)),
    )
    if "--warn" in options:
        for misfit in found:
            print(f"Warning: {misfit.message}", file=sys.stderr)
    try:
        server, token = os.environ[_wire.SERVER_VARIABLE], os.environ[_wire.TOKEN_VARIABLE]
        _client.serve(kind, params, server, token, greeting)
    except grpc.RpcError as error:
        sys.exit(f"The referee ended the connection: {error.details()}")


if __name__ == "__main__":
    main()
