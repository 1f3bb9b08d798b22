package duppy.servlet.recipes;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.util.concurrent.ThreadFactory;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.UpgradeProtocol;
import org.apache.coyote.http2.Http2Protocol;

/** The manual's recipe for embedded Tomcat. */
public final class TomcatRecipe {
  private TomcatRecipe() {}

  public static void useRankedThreads(Connector connector, Scheduler<Priority> s) {
    ThreadFactory threads = s.threadFactory(Priority.direct(10));
    connector.getProtocolHandler().setExecutor(task -> threads.newThread(task).start());
    // Refused clients connect again, and would overflow the default backlog of 100.
    connector.setProperty("acceptCount", "4096");
    for (UpgradeProtocol protocol : connector.findUpgradeProtocols()) {
      if (protocol instanceof Http2Protocol http2) {
        // By default 20 streams of a connection run, and the rest wait in order of arrival.
        http2.setMaxConcurrentStreamExecution((int) http2.getMaxConcurrentStreams());
      }
    }
  }
}
