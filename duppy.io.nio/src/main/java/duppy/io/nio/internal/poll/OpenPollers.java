package duppy.io.nio.internal.poll;

import java.nio.channels.SelectableChannel;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;

/** The pollers of every scheduler. A channel does not tell which selectors hold it. */
public final class OpenPollers {
  /** This is weak, so that a scheduler which is dropped without a stop can be collected. */
  private static final Set<NioPoller> POLLERS = Collections.newSetFromMap(new WeakHashMap<>());

  private OpenPollers() {}

  static synchronized NioPoller add(NioPoller poller) {
    POLLERS.add(poller);
    return poller;
  }

  static synchronized void remove(NioPoller poller) {
    POLLERS.remove(poller);
  }

  /** Takes {@code channel} out of every poller. */
  public static void deregister(SelectableChannel channel) {
    all().forEach(poller -> poller.deregister(channel));
  }

  private static synchronized List<NioPoller> all() {
    return List.copyOf(POLLERS);
  }
}
