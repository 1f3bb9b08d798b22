package duppy.api.internal.gate;

import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A user's key, made safe to look up under a lock even if it changes or throws later. */
final class FlowKey {
  private final Object key;
  private final int hash;

  private FlowKey(Object key) {
    this.key = key;
    hash = key.hashCode();
  }

  /** These stay as they are, so that a map can sort those whose hashes collide. */
  static @Nullable Object of(@Nullable Object key) {
    return key == null
            || key instanceof String
            || key instanceof Integer
            || key instanceof Long
            || key instanceof UUID
        ? key
        : new FlowKey(key);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    try {
      return other instanceof FlowKey theirs && Objects.equals(key, theirs.key);
    } catch (RuntimeException _) {
      return false;
    }
  }

  @Override
  public String toString() {
    try {
      return Objects.requireNonNull(key.toString());
    } catch (RuntimeException _) {
      return Objects.toIdentityString(key);
    }
  }
}
