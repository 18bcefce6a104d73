"""What Discord refuses in the body of a request."""

import json
import re
from functools import cache

from jsonschema import Draft202012Validator

from tests.shared import SHARED

_INVISIBLE = " \u200b\u2060\u2800\u3164\uffa0\u115f\u034f"
_SPEC = SHARED / "discord" / "openapi.json"


class RefusedError(Exception):
    def __init__(self, status, code, why):
        super().__init__(why)
        self.status, self.code = status, code


def check_message(body, has_files=False):
    if not (body.get("content") or "").strip() and not has_files:
        raise RefusedError(400, 50006, "Cannot send an empty message")
    if len(body.get("content") or "") > 2000:
        raise RefusedError(400, 50035, "Must be 2000 or fewer in length")
    components = [each for row in body.get("components") or [] for each in row["components"]]
    if any(len(each.get("label", "")) > 80 for each in components):
        raise RefusedError(400, 50035, "A label must be 80 or fewer in length")
    if any("label" in each and not each["label"].strip(_INVISIBLE) for each in components):
        raise RefusedError(400, 50035, "A label is required")


def check_commands(commands):
    if len(commands) > 25:
        raise RefusedError(400, 50035, "Too many options")
    for command in commands:
        if command.get("type") == 3 and "description" not in command:
            continue  # A message menu's name is free text.
        if not re.fullmatch(r"[-_a-z0-9]{1,32}", command["name"]):
            raise RefusedError(400, 50035, f"Bad name {command['name']}")
        if not all(1 <= len(description) <= 100 for description in _descriptions(command)):
            raise RefusedError(400, 50035, f"Bad description of {command['name']}")
        if _characters(command) > 8000:
            raise RefusedError(400, 50035, f"{command['name']} is too large")
        check_commands(command.get("options", []))


def _descriptions(command):
    return [command.get("description", ""), *command.get("description_localizations", {}).values()]


def _characters(command):
    """Only the longest translation of each field counts."""
    parts = [*command.get("options", []), *command.get("choices", [])]
    own = command["name"] + max(_descriptions(command), key=len) + str(command.get("value", ""))
    return len(own) + sum(map(_characters, parts))


def check_against_spec(operation, body):
    """Discord's own description of its API, where there is a copy."""
    if not _SPEC.exists():
        return
    if fault := _fault(operation, json.dumps(body)):
        raise RefusedError(400, 50035, f"{operation}: {fault}")


@cache
def _fault(operation, body):
    # Discord takes ids as numbers too, which its description leaves out.
    quoted = json.loads(re.sub(r'("(?:\w+_)?id": )(\d+)', r'\1"\2"', body))
    return next((error.message for error in _validator(operation).iter_errors(quoted)), None)


@cache
def _spec():
    return json.loads(_SPEC.read_bytes())


@cache
def _validator(operation):
    (found,) = (
        described
        for methods in _spec()["paths"].values()
        for described in methods.values()
        if isinstance(described, dict) and described.get("operationId") == operation
    )
    schema = found["requestBody"]["content"]["application/json"]["schema"]
    return Draft202012Validator(schema | {"components": _spec()["components"]})
