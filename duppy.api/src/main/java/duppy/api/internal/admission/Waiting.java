package duppy.api.internal.admission;

import duppy.api.internal.support.Stacks;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a dump says of one job that waits.
 *
 * @param kind such as "computation"
 * @param state such as "waits for a permit"
 * @param stack empty if it has none
 */
public record Waiting(
    String kind, @Nullable String name, String state, List<StackTraceElement> stack) {
  public static Waiting of(String kind, Object awaited) {
    return new Waiting(kind, null, "waits for " + awaited, List.of());
  }

  public static Waiting of(
      String kind, @Nullable String name, @Nullable Object awaited, Thread thread) {
    return new Waiting(
        kind, name, awaited == null ? "waits" : "waits for " + awaited, Stacks.ownFrames(thread));
  }
}
