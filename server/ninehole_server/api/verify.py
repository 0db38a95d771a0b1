"""Checking an exported file."""

import io
from pathlib import Path

from ninehole_server.util.encodings import encoding_of
from ninehole_server.util.errors import InputError, RunError, UserError, describe
from ninehole_server.verify.verifier import Verifier


def verify_file(file: Path) -> tuple[Verifier, str | None]:
    """What was checked, and the first thing that is wrong. A file that is no export is refused."""
    verifier, problem = Verifier(), None
    try:
        with file.open("rb") as data:
            verifier.check(io.TextIOWrapper(data, encoding_of(data.peek())))
    except RunError as error:
        problem = f"{file}: {error}"
    except UnicodeError:
        raise InputError(f"{file}: it is not a JSON Lines export, or even text") from None
    except UserError as error:
        raise InputError(f"{file}: {error}") from None
    except OSError as error:
        raise InputError(describe(error)) from None
    return verifier, problem
