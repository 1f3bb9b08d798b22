package duppy.servlet.recipes;

import static jakarta.servlet.DispatcherType.ASYNC;
import static jakarta.servlet.DispatcherType.ERROR;
import static jakarta.servlet.DispatcherType.REQUEST;

import duppy.api.Priority;
import duppy.servlet.PriorityFilter;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpServletRequest;
import java.util.EnumSet;

/** The manual's recipes for the filter in any container. */
public final class FilterRecipe {
  private FilterRecipe() {}

  public static void addLast(ServletContext context, Filter priorities) {
    FilterRegistration.Dynamic filter = context.addFilter("priorities", priorities);
    filter.setAsyncSupported(true);
    filter.addMappingForUrlPatterns(EnumSet.of(REQUEST, ASYNC, ERROR), true, "/*");
  }

  public static Filter byUserWithJson(PriorityFilter<Priority> filter) {
    return filter
        .withFlows(HttpServletRequest::getRemoteUser)
        .withRefusal((request, response, why) -> {
          response.setStatus(429);
          response.setContentType("application/json");
          response.getWriter().print("{\"reason\": \"" + why.reason() + "\"}");
        });
  }
}
