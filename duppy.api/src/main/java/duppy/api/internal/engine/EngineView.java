package duppy.api.internal.engine;

import duppy.api.internal.runner.RunState;
import duppy.api.internal.runner.ThreadRegistry;
import duppy.api.internal.timer.Timers;
import duppy.api.internal.worker.Workers;
import java.util.function.BooleanSupplier;

/** What the testkit reads of a scheduler, to decide which thread runs next in virtual time. */
public record EngineView(
    RunState state,
    Timers timers,
    Workers workers,
    ThreadRegistry threads,
    long longestWatchNanos,
    BooleanSupplier needsRounds) {}
