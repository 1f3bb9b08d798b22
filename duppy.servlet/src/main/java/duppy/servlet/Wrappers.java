package duppy.servlet;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The one wrapper of each of a request's objects. Applications compare these by identity, as when
 * they keep a set of async contexts, and a second reader would have a second buffer.
 */
@SuppressWarnings("ReferenceEquality")
final class Wrappers {
  private record Pair(@Nullable Object source, Class<?> type, Object original, Object wrapper) {}

  /** A list, since there are few, and an identity hash of a new object is slow. */
  private final List<Pair> pairs = new ArrayList<>(4);

  <T> T of(T original, Class<T> type, UnaryOperator<T> wrap) {
    return latestOf(null, original, type, wrap);
  }

  /**
   * Forgets the earlier one of this type from {@code source}, which may make a new stream for each
   * call. Other sources keep theirs, so a nested dispatch does not cost a reader its buffer.
   */
  synchronized <T> T latestOf(
      @Nullable Object source, T original, Class<T> type, UnaryOperator<T> wrap) {
    for (Pair pair : pairs) {
      if (pair.original == original || pair.wrapper == original) {
        return type.cast(pair.wrapper);
      }
    }
    T wrapper = wrap.apply(original);
    if (source != null) {
      pairs.removeIf(pair -> pair.source == source && pair.type == type);
    }
    pairs.add(new Pair(source, type, original, wrapper));
    return wrapper;
  }
}
