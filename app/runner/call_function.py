"""Calls a user's function for an audit: call_function.py SCRIPT FUNCTION

It first says what the function's parameters are. Each request is then a line of JSON, and its
arrays are .npy files.
"""

import importlib.util
import inspect
import json
import os
import socket
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

CHANNEL = 3


def load(script: Path, name: str) -> Callable[..., Any]:
    sys.path.insert(0, str(script.parent))
    sys.argv = [str(script)]
    specification = importlib.util.spec_from_file_location(script.stem, script)
    assert specification and specification.loader
    module = sys.modules.setdefault(script.stem, importlib.util.module_from_spec(specification))
    specification.loader.exec_module(module)
    own = [
        key
        for key, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == script.stem and key[0] != "_"
    ]
    if not name and len(own) == 1:
        name = own[0]
    function = getattr(module, name, None)
    if not callable(function):
        raise LookupError(f"name one of its functions: {', '.join(own) or 'it has none'}")
    return function  # type: ignore[no-any-return]


def signature_of(function: Callable[..., Any]) -> dict[str, Any]:
    parameters = [
        {"name": one.name, "optional": one.default is not one.empty}
        for one in inspect.signature(getattr(function, "forward", function)).parameters.values()
        if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
    ]
    line = function.__code__.co_firstlineno if inspect.isfunction(function) else 0
    return {"name": getattr(function, "__name__", ""), "parameters": parameters, "line": line}


def as_argument(value: Any, form: str, is_image: bool) -> Any:
    """A request names an array by its file. `form` is "numpy", "torch" or "pillow"."""
    import numpy as np

    if isinstance(value, list):
        return tuple(value)
    if not isinstance(value, dict):
        return value
    array = np.load(value["file"])
    if form == "torch":
        return importlib.import_module("torch").from_numpy(array)
    if form == "pillow" and is_image:
        return importlib.import_module("PIL.Image").fromarray(array)
    return array


def call(function: Callable[..., Any], request: dict[str, Any]) -> None:
    import numpy as np

    image = as_argument(request["image"], request["form"], True)
    named = {
        name: as_argument(value, request["form"], False)
        for name, value in request["arguments"].items()
    }
    result = function(image, **named)
    # A letterbox usually gives its ratio and its margins too.
    if isinstance(result, tuple):
        result = result[0]
    if hasattr(result, "detach"):
        result = result.detach().cpu()
        result = result.float() if "bfloat16" in str(result.dtype) else result
    elif type(result).__module__.startswith("cupy"):
        result = result.get()
    array = np.asarray(result)
    if array.dtype.kind not in "buif":
        raise TypeError(f"it returned {type(result).__name__}, and not an array")
    np.save(request["output"], array)


def failure_of(error: Exception, script: Path) -> dict[str, Any]:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(script)]
    line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else 0
    return {"error": f"{type(error).__name__}: {error}".strip()[:400], "line": line or 0}


def main(script: Path, name: str) -> None:
    os.set_inheritable(CHANNEL, False)
    channel = socket.socket(fileno=CHANNEL).makefile("rw", buffering=1)
    try:
        function = load(script, name)
        print(json.dumps(signature_of(function)), file=channel, flush=True)
    except Exception as error:
        print(json.dumps(failure_of(error, script)), file=channel, flush=True)
        return
    for line in channel:
        try:
            call(function, json.loads(line))
            reply = {}
        except Exception as error:
            reply = failure_of(error, script)
        print(json.dumps(reply), file=channel, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
