package duppy.testkit.internal.contract;

import duppy.api.Pool;
import duppy.api.Priority;
import java.time.Duration;
import java.util.function.Supplier;

/** What a pool's author has told the suite. */
public record Subject(Supplier<Pool<Priority>> pools, int mostBodiesAtOnce, Duration patience) {}
