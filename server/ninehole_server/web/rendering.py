"""Fills in a template. Text from bots and users is escaped."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from ninehole_server.model.titles import LEAD_NOTE
from ninehole_server.ratings.fit import MEAN
from ninehole_server.util.text import count, escape_controls, signed
from ninehole_server.web.charts import interval_scale

_PACKAGE = "ninehole_server.web"


def render(template: str, **values: object) -> str:
    """The style and the script are put inside the page, whose security policy allows no others."""
    style, script = map(_asset, ("page.css", "replay.js"))
    policy = (
        f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = _environment().get_template(template)
    return page.render(style=style, script=script, policy=policy, **values)


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(_PACKAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        # Markup is a subclass of str, and is the templates' own.
        finalize=lambda value: escape_controls(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {"counted": count, "number": "{:,}".format, "elo": "{:.0f}".format}
    environment.filters["signed"] = signed
    environment.globals |= {"interval_scale": interval_scale, "MEAN": MEAN, "LEAD_NOTE": LEAD_NOTE}
    return environment


def _asset(name: str) -> str:
    return (files(_PACKAGE) / "templates" / name).read_text(encoding="utf-8")


def _source(code: str) -> str:
    """How a Content-Security-Policy allows this inline code, and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
