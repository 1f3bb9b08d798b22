package duppy.spring;

import duppy.api.Priority;
import duppy.servlet.DeferredGateFilter.Entry;
import java.util.Arrays;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/**
 * Tells a marked {@code @Async} job which request has called it. This post-processor has no order,
 * so that it comes after those that add the other two advisors.
 */
final class AsyncCallers implements BeanPostProcessor {
  private final Supplier<RequestGates> gates;

  AsyncCallers(Supplier<RequestGates> gates) {
    this.gates = gates;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Advised proxy && !proxy.isFrozen() && hasAsyncJobs(proxy.getAdvisors())) {
      proxy.addAdvice(0, (MethodInterceptor) this::noteCaller);
    }
    return bean;
  }

  private static boolean hasAsyncJobs(Advisor[] advisors) {
    return Arrays.stream(advisors).anyMatch(AsyncAnnotationAdvisor.class::isInstance)
        && Arrays.stream(advisors).anyMatch(each -> each.getAdvice() instanceof JobAdvice);
  }

  private @Nullable Object noteCaller(MethodInvocation call) throws Throwable {
    Entry<Priority> entry = currentEntry();
    if (entry != null) {
      gates
          .get()
          .tiers
          .current()
          .map(tier -> new JobAdvice.Caller(tier, entry::join))
          .ifPresent(
              caller -> ((ProxyMethodInvocation) call).setUserAttribute(JobAdvice.CALLER, caller));
    }
    return call.proceed();
  }

  private @Nullable Entry<Priority> currentEntry() {
    try {
      return RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
          ? gates.get().entryOf(current.getRequest())
          : null;
    } catch (IllegalStateException isRecycled) {
      // A task decorator may have carried the request past its end.
      return null;
    }
  }
}
