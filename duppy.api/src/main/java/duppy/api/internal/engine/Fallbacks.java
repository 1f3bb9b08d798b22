package duppy.api.internal.engine;

import duppy.api.Pool;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What stands in for the settings that a builder was not given. A null pool is looked up. */
public record Fallbacks<P>(
    @Nullable Pool<P> pool,
    BiConsumer<? super P, ? super Throwable> onError,
    Consumer<? super Throwable> onFatal) {}
