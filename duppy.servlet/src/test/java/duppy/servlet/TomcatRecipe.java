package duppy.servlet;

import duppy.api.Priority;
import duppy.api.Scheduler;
import jakarta.servlet.Filter;
import java.util.List;
import java.util.concurrent.Executors;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.tomcat.util.descriptor.web.FilterDef;
import org.apache.tomcat.util.descriptor.web.FilterMap;

/** The manual's recipe for embedded Tomcat. */
final class TomcatRecipe {
  private TomcatRecipe() {}

  static void useRankedThreads(Connector connector, Scheduler<Priority> s) {
    var requests = Executors.newThreadPerTaskExecutor(s.threadFactory(Priority.direct(8)));
    connector.getProtocolHandler().setExecutor(requests);
  }

  static void addFirst(Context context, Filter priorities) {
    FilterDef filter = new FilterDef();
    filter.setFilterName("priorities");
    filter.setFilter(priorities);
    filter.setAsyncSupported("true");
    context.addFilterDef(filter);

    FilterMap mapping = new FilterMap();
    mapping.setFilterName("priorities");
    mapping.addURLPattern("/*");
    List.of("REQUEST", "ASYNC", "ERROR").forEach(mapping::setDispatcher);
    context.addFilterMapBefore(mapping);
  }
}
