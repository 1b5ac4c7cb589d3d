"""The benchmark's peers. Each line of input is a JSON request, and gets a JSON line in answer."""

import json
import sys
from importlib.metadata import version
from typing import Any


def measure(request: dict[str, Any]) -> dict[str, Any]:
    """Imports a peer only when it is asked for, so that one can run without the other."""
    if request["subject"] == "rpni":
        from rpni import learn

        seconds, dot = learn(request["examples"])
        return {"value": seconds, "note": f"AALpy {version('aalpy')}", "dot": dot}

    import torch_epoch

    forms = {
        "torch_gather": torch_epoch.written_out(torch_epoch.gathering),
        "torch_side_by_side": torch_epoch.written_out(torch_epoch.side_by_side),
        "torch_layer": torch_epoch.our_layer,
    }
    seconds = torch_epoch.seconds_per_epoch(
        forms[request["subject"]], request["examples"], request["symbols"], request["states"]
    )
    return {"value": 1000 * seconds, "note": f"PyTorch {version('torch')}"}


def main() -> None:
    for line in sys.stdin:
        try:
            answer = measure(json.loads(line))
        except ModuleNotFoundError as error:
            answer = {"note": f"Python has no {error.name}"}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
