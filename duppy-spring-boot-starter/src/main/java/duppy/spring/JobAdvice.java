package duppy.spring;

import static java.util.Objects.requireNonNull;

import duppy.api.Cancelled;
import duppy.api.sync.Gate;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.MethodClassKey;

/** Takes a call of a marked method through its tier's gate. */
final class JobAdvice implements MethodInterceptor {
  /** The attribute of a call that has its {@link Caller}. */
  static final String CALLER = Caller.class.getName();

  /** A request that has handed a call to another thread, and the tier in which it did so. */
  record Caller(TierDefinition tier, Supplier<AutoCloseable> join) {}

  private record Job(TierDefinition tier, Gate gate, String name) {}

  private final Supplier<Tiers> tiers;
  private final Map<MethodClassKey, Job> jobs = new ConcurrentHashMap<>();

  JobAdvice(Supplier<Tiers> tiers) {
    this.tiers = tiers;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Job job = jobOf(call);
    try (var _ = joinCaller(call, job);
        var _ = enter(job)) {
      return call.proceed();
    }
  }

  /**
   * Inside its request's ticket, a job does not wait. Otherwise requests that wait for their jobs
   * could fill the tier, and keep those out for ever.
   */
  private static @Nullable AutoCloseable joinCaller(MethodInvocation call, Job job) {
    return ((ProxyMethodInvocation) call).getUserAttribute(CALLER) instanceof Caller caller
            && caller.tier.equals(job.tier)
        ? caller.join.get()
        : null;
  }

  private Job jobOf(MethodInvocation call) {
    Method method = call.getMethod();
    Object target = call.getThis();
    Class<?> type = target == null ? method.getDeclaringClass() : AopUtils.getTargetClass(target);
    MethodClassKey key = new MethodClassKey(method, type);
    Job job = jobs.get(key);
    if (job == null) {
      // The target of a repository is not the one that has the mark.
      Class<?> marked = TierMarks.of(method, type) != null ? type : proxyClassOf(call);
      String name = method.getDeclaringClass().getSimpleName() + "." + method.getName();
      TierDefinition tier = tiers.get().require(requireNonNull(TierMarks.of(method, marked)), name);
      job = new Job(tier, tiers.get().gateOf(tier), name);
      jobs.put(key, job);
    }
    return job;
  }

  private static Class<?> proxyClassOf(MethodInvocation call) {
    return ((ProxyMethodInvocation) call).getProxy().getClass();
  }

  /**
   * After a stop or an interrupt there is no ticket. The job runs all the same, and meets the
   * interrupt as it would without Duppy.
   */
  private Gate.@Nullable Ticket enter(Job job) {
    // A call from a request stays in that request's flow.
    boolean hasFlow = tiers.get().scheduler.currentPriority().isPresent();
    try {
      return job.gate.enterWhenFree(hasFlow ? null : job.name);
    } catch (Gate.Refused | Cancelled _) {
      return null;
    }
  }
}
