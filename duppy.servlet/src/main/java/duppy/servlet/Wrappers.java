package duppy.servlet;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The one wrapper of each of a request's objects. Applications compare these by identity, as when
 * they keep a set of async contexts, and a second reader would have a second buffer.
 */
final class Wrappers {
  /** A list, since there are few, and an identity hash of a new object is slow. */
  private record Pair(Object original, Object wrapper, @Nullable Pair earlier) {}

  private @Nullable Pair latest;

  @SuppressWarnings("ReferenceEquality")
  synchronized <T> T of(T original, Class<T> type, UnaryOperator<T> wrap) {
    for (Pair pair = latest; pair != null; pair = pair.earlier) {
      if (pair.original == original || pair.wrapper == original) {
        return type.cast(pair.wrapper);
      }
    }
    T wrapper = wrap.apply(original);
    latest = new Pair(original, wrapper, latest);
    return wrapper;
  }
}
