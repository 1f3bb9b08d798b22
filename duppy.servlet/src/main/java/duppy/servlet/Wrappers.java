package duppy.servlet;

import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The one wrapper of each of a request's objects. Applications compare these by identity, as when
 * they keep a set of async contexts, and a second reader would have a second buffer.
 */
final class Wrappers {
  private @Nullable Map<Object, Object> byOriginal;

  synchronized <T> T of(T original, Class<T> type, UnaryOperator<T> wrap) {
    if (byOriginal == null) {
      byOriginal = new IdentityHashMap<>(4);
    }
    Object wrapper = byOriginal.get(original);
    if (wrapper == null) {
      wrapper = wrap.apply(original);
      byOriginal.put(original, wrapper);
      byOriginal.put(wrapper, wrapper);
    }
    return type.cast(wrapper);
  }
}
