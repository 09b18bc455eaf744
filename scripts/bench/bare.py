"""The limit: the product's own batches, forks and truncations, with nothing between them."""

import time
from contextlib import closing

from mcts_cpu.engine.context import Context
from mcts_cpu.engine.model import Model

from .measuring import Measurement, PeakMemory, Tally
from .product import Call, Recording
from .workloads import Workload


def run(workload: Workload, recording: Recording) -> Measurement:
    memory = PeakMemory()
    options = workload.settings.engine
    slots = recording.slots
    with (
        closing(Model(workload.model.path, options.gpu_layers)) as model,
        closing(Context(model, options)) as context,
    ):
        _replay(context, recording.warm_up)
        decoded_before, started = context.decode_seconds, time.perf_counter()
        _replay(context, recording.timed)
        return Measurement(
            seconds=time.perf_counter() - started,
            decode_seconds=context.decode_seconds - decoded_before,
            peak_bytes=memory.finish(),
            tallies=[Tally(0, sum(slot.wants_logits for slot in slots), len(slots), 0)],
        )


def _replay(context: Context, calls: list[Call]) -> None:
    for name, arguments in calls:
        getattr(context, name)(*arguments)
