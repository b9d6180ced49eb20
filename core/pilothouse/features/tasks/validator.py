"""The child process that checks a JSON Schema, and a result against it.

It reads `{"schema", "result"?}`, and prints what is wrong as a JSON list of sentences. Its argument
is a time limit in seconds.
"""

import json
import math
import signal
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012


def _resolve_all(resource: Resource[Any], resolver: Any) -> None:
    """Raises `Unresolvable` if any `$ref` leads outside the schema."""
    if isinstance(resource.contents, dict) and "$ref" in resource.contents:
        resolver.lookup(resource.contents["$ref"])
    for inner in resource.subresources():
        _resolve_all(inner, resolver.in_subresource(inner))


def _problems(request: dict[str, Any]) -> Iterator[str]:
    schema = request["schema"]
    empty: Registry[Any] = Registry()  # without it, jsonschema fetches a `$ref` that is a URL
    try:
        dialect = validator_for(schema, Draft202012Validator)
        dialect.check_schema(schema)
        root = Resource.from_contents(schema, DRAFT202012)
        _resolve_all(root, empty.resolver_with_root(root))
        if "result" in request:
            for error in dialect(schema, registry=empty).iter_errors(request["result"]):
                yield f"{error.json_path}: {error.message}"
    except SchemaError as error:
        yield f"it is not a JSON Schema: {error.json_path}: {error.message}"
    except Unresolvable as error:
        yield f"the $ref {error.ref!r} leads to nothing within the schema"
    except RecursionError:
        yield "the schema refers to itself without end, or nests too deeply"


if __name__ == "__main__":
    signal.alarm(math.ceil(float(sys.argv[1])))  # in case the hub is killed meanwhile
    json.dump([each[:300] for each in islice(_problems(json.load(sys.stdin)), 5)], sys.stdout)
