package duppy.spring;

import duppy.api.sync.Gate;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.http.MediaType;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMappingInfo;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.resource.ResourceHttpRequestHandler;

/**
 * Knows whether the application has an {@code @ExceptionHandler} that names refusals. One for all
 * exceptions does not count: it would turn each 503 into a 500 and a line in the log.
 */
final class RefusalHandlers {

  private final ApplicationContext context;
  private final Map<Optional<Class<?>>, Boolean> byController = new ConcurrentHashMap<>();

  RefusalHandlers(ApplicationContext context) {
    this.context = context;
  }

  boolean existFor(Object handler) {
    Class<?> controller = handler instanceof HandlerMethod method ? method.getBeanType() : null;
    // Spring MVC offers the exceptions of other handlers to no advice.
    boolean isAdvised =
        controller != null
            || handler instanceof HandlerFunction
            || handler instanceof ResourceHttpRequestHandler;
    return isAdvised
        && byController.computeIfAbsent(Optional.ofNullable(controller), _ -> search(controller));
  }

  private boolean search(@Nullable Class<?> controller) {
    return namesRefusals(controller)
        || ControllerAdviceBean.findAnnotatedBeans(context).stream()
            .filter(advice -> advice.isApplicableToBeanType(controller))
            .anyMatch(advice -> namesRefusals(advice.getBeanType()));
  }

  private static boolean namesRefusals(@Nullable Class<?> type) {
    ExceptionHandlerMappingInfo mapping =
        type == null
            ? null
            : new ExceptionHandlerMethodResolver(type)
                .resolveExceptionMapping(
                    new Gate.Refused(Gate.Refused.Reason.FULL, ""), MediaType.ALL);
    return mapping != null
        && mapping.getExceptionTypes().stream()
            .anyMatch(RejectedExecutionException.class::isAssignableFrom);
  }
}
