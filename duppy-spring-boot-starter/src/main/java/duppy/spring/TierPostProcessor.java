package duppy.spring;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.autoproxy.AbstractBeanFactoryAwareAdvisingPostProcessor;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Gives the beans that have marked jobs their advice, and checks all marks at the start. */
@SuppressWarnings("serial") // Nothing serializes a post-processor.
final class TierPostProcessor extends AbstractBeanFactoryAwareAdvisingPostProcessor
    implements SmartInitializingSingleton {
  private final Supplier<Tiers> tiers;
  private final Advisor jobs;

  /** The class behind a JDK proxy cannot be told from the bean's type later. */
  private final Set<Class<?>> seen = ConcurrentHashMap.newKeySet();

  TierPostProcessor(Supplier<Tiers> tiers) {
    this.tiers = tiers;
    var pointcut =
        new StaticMethodMatcherPointcut() {
          @Override
          public boolean matches(Method method, Class<?> type) {
            return TierMarks.isJob(method, type);
          }
        };
    pointcut.setClassFilter(TierPostProcessor::mayBeMarked);
    advisor = jobs = new DefaultPointcutAdvisor(pointcut, new JobAdvice(tiers));
    // Before those that hand a bean's methods to a listener container, so that they get the proxy.
    setOrder(Ordered.LOWEST_PRECEDENCE - 10);
    // A subclass can be injected wherever the bean could.
    setProxyTargetClass(true);
  }

  /** The start is quicker if the frameworks' own beans are not searched. */
  private static boolean mayBeMarked(Class<?> type) {
    return !type.getName().startsWith("org.springframework.")
        && AnnotationUtils.isCandidateClass(type, Tier.class);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof AopInfrastructureBean) {
      return bean;
    }
    Class<?> type = ClassUtils.getUserClass(AopUtils.getTargetClass(bean));
    seen.add(type);
    if (!isEligible(type)) {
      return super.postProcessAfterInitialization(bean, name);
    }
    boolean hasInterfacesOnly = Proxy.isProxyClass(bean.getClass());
    if (!hasInterfacesOnly) {
      requireOverridable(type);
    }
    if (bean instanceof Advised proxy && !proxy.isFrozen()) {
      proxy.addAdvisor(positionIn(proxy.getAdvisors()), jobs);
      return bean;
    }
    return super.postProcessAfterInitialization(bean, name);
  }

  /**
   * Ahead of transactions and all else, but on the thread that {@code @Async} moves the call to.
   */
  private static int positionIn(Advisor[] advisors) {
    int position = advisors.length;
    while (position > 0 && !(advisors[position - 1] instanceof AsyncAnnotationAdvisor)) {
      position--;
    }
    return position;
  }

  private static void requireOverridable(Class<?> type) {
    if (Modifier.isFinal(type.getModifiers())) {
      throw new SetupException(
          "@Tier cannot reach the methods of " + type.getName() + ", since that class is final.",
          "Make it an open class, or put @Tier on the bean that calls it.");
    }
    for (Method method : methodsOf(type)) {
      int hidden = method.getModifiers() & (Modifier.FINAL | Modifier.PRIVATE | Modifier.STATIC);
      boolean isOwn = method.getDeclaringClass().equals(type) || TierMarks.on(method) != null;
      if (hidden != 0 && isOwn && TierMarks.isJob(method, type)) {
        throw new SetupException(
            "@Tier cannot reach %s, since that method is %s."
                .formatted(ClassUtils.getQualifiedMethodName(method), Modifier.toString(hidden)),
            "Remove that modifier, and call the method from another bean.");
      }
    }
  }

  private static Method[] methodsOf(Class<?> type) {
    return ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS);
  }

  /** It goes by the beans' types too, so that a lazy bean's mistake shows at the start. */
  @Override
  public void afterSingletonsInstantiated() {
    Tiers known = tiers.get();
    ConfigurableListableBeanFactory beans = requireNonNull(beanFactory);
    for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
      Class<?> type = beans.getType(name, false);
      if (type != null) {
        seen.add(ClassUtils.getUserClass(type));
      }
    }
    seen.stream().filter(TierPostProcessor::mayBeMarked).forEach(type -> checkNames(type, known));
  }

  private static void checkNames(Class<?> type, Tiers known) {
    Tier ofClass = AnnotatedElementUtils.findMergedAnnotation(type, Tier.class);
    if (ofClass != null) {
      var _ = known.require(ofClass.value(), "@Tier on " + type.getName());
    }
    Method[] methods;
    try {
      methods = methodsOf(type);
    } catch (IllegalStateException namesAnAbsentClass) {
      return;
    }
    for (Method method : methods) {
      Tier own = TierMarks.on(method);
      if (own != null) {
        var _ = known.require(own.value(), "@Tier on " + ClassUtils.getQualifiedMethodName(method));
      }
    }
  }

  /** A bean whose methods name an absent class cannot be searched, and must still start. */
  @Override
  protected boolean isEligible(Class<?> type) {
    try {
      return super.isEligible(type);
    } catch (IllegalStateException | NoClassDefFoundError _) {
      return false;
    }
  }
}
