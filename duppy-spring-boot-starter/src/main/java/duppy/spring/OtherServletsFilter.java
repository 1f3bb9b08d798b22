package duppy.spring;

import static java.util.Objects.requireNonNullElse;

import duppy.api.Priority;
import duppy.api.sync.Gate;
import duppy.servlet.DeferredGateFilter.Entry;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Takes the requests of servlets other than Spring MVC's through their gates. */
record OtherServletsFilter(RequestGates gates, Map<String, Boolean> isOtherByName)
    implements Filter {
  private static final String DISPATCHER = "org.springframework.web.servlet.DispatcherServlet";

  OtherServletsFilter(RequestGates gates) {
    this(gates, new ConcurrentHashMap<>());
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (!(request instanceof HttpServletRequest http && isForOther(http))
        || admit(http, (HttpServletResponse) response)) {
      chain.doFilter(request, response);
    }
  }

  private boolean admit(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Entry<Priority> entry = gates.entryOf(request);
    if (entry == null || !entry.isPending()) {
      return true;
    }
    TierDefinition tier = gates.rules.tierOf(request, null);
    Object flow = gates.rules.flowOf(request, request.getHttpServletMapping().getPattern());
    try {
      boolean hasClient = gates.enter(entry, tier, flow, response);
      if (hasClient) {
        gates.limit.acquire(request);
      }
      return hasClient;
    } catch (Gate.Refused refused) {
      RequestGates.writeRefusal(response, refused);
      return false;
    }
  }

  private boolean isForOther(HttpServletRequest request) {
    String name = requireNonNullElse(request.getHttpServletMapping().getServletName(), "");
    Boolean known = isOtherByName.get(name);
    return known != null
        ? known
        : isOtherByName.computeIfAbsent(
            name, _ -> isOther(request.getServletContext().getServletRegistration(name)));
  }

  static boolean isOther(@Nullable ServletRegistration servlet) {
    // MockMvc registers none.
    if (servlet == null || servlet.getClassName() == null) {
      return false;
    }
    try {
      return Stream.<Class<?>>iterate(
              ClassUtils.forName(servlet.getClassName(), null),
              Objects::nonNull,
              Class::getSuperclass)
          .noneMatch(type -> type.getName().equals(DISPATCHER));
    } catch (ClassNotFoundException ofTheContainer) {
      return true;
    }
  }
}
