package duppy.io.nio.internal.poll;

import duppy.api.internal.library.Poller;
import duppy.api.internal.library.PollerProvider;
import java.io.IOException;
import java.nio.channels.Selector;

/** Provides pollers on the JDK's selectors. */
public final class NioPollerProvider implements PollerProvider {
  @Override
  public Poller open() throws IOException {
    return OpenPollers.add(new NioPoller(Selector.open()));
  }
}
