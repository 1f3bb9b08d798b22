package duppy.spring;

import duppy.api.sync.Gate;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.http.MediaType;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMappingInfo;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.resource.ResourceHttpRequestHandler;

/**
 * Knows whether the application has an {@code @ExceptionHandler} that names refusals. One for all
 * exceptions does not count: it would turn each 503 into a 500 and a line in the log.
 */
final class RefusalHandlers implements WebMvcConfigurer {

  private final ApplicationContext context;
  private final Map<Optional<Class<?>>, Boolean> byController = new ConcurrentHashMap<>();

  RefusalHandlers(ApplicationContext context) {
    this.context = context;
  }

  /** A handler can meet a refusal too: when it reads a body that came late, or at its own gate. */
  @Override
  public void extendHandlerExceptionResolvers(List<HandlerExceptionResolver> resolvers) {
    resolvers.addFirst((_, response, handler, failure) -> answer(response, handler, failure));
  }

  private @Nullable ModelAndView answer(
      HttpServletResponse response, @Nullable Object handler, Exception failure) {
    if (!(NestedExceptionUtils.getMostSpecificCause(failure) instanceof Gate.Refused refused)
        || response.isCommitted()
        || existFor(handler)) {
      return null;
    }
    try {
      RequestGates.writeRefusal(response, refused);
      return new ModelAndView();
    } catch (IOException | IllegalStateException cannotWrite) {
      return null;
    }
  }

  boolean existFor(@Nullable Object handler) {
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
