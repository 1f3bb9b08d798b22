package duppy.spring;

import duppy.jdbc.RankedDataSource;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.OptionalInt;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.RawTargetAccess;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.InfrastructureProxy;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.ClassUtils;

/**
 * Puts a {@link RankedDataSource} in front of each pool. The bean becomes a subclass of its own
 * class that lends through that, so it is injected, measured and closed as before.
 */
final class PoolPostProcessor implements BeanPostProcessor, PriorityOrdered {
  private static final Log log = LogFactory.getLog("duppy");
  private static final int PERCENT_RESERVED = 20;
  private static final boolean HAS_SPRING_JDBC =
      ClassUtils.isPresent(
          "org.springframework.jdbc.datasource.DelegatingDataSource",
          PoolPostProcessor.class.getClassLoader());

  private final Supplier<Tiers> tiers;

  /** A pool that is reached in two ways must have one line. A proxy holds its pool strongly. */
  private final Map<DataSource, WeakReference<DataSource>> proxies =
      Collections.synchronizedMap(new WeakHashMap<>());

  /**
   * Has Spring take the proxy and its pool for one resource, or a transaction on one would miss
   * work on the other. It is public for the proxy's class, which is in the pool's package.
   */
  public interface PoolProxy extends InfrastructureProxy, RawTargetAccess {
    /** Declared again, or Spring would put the proxy in place of the result. */
    @Override
    Object getWrappedObject();
  }

  PoolPostProcessor(Supplier<Tiers> tiers) {
    this.tiers = tiers;
  }

  /** Before those that wrap a data source, so that the line stands right at the pool. */
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    return bean instanceof DataSource source && !(bean instanceof AopInfrastructureBean)
        ? ranked(source, name)
        : bean;
  }

  private DataSource ranked(DataSource source, String name) {
    if (HAS_SPRING_JDBC && SpringDataSources.replaceTargets(source, each -> ranked(each, name))) {
      return source;
    }
    OptionalInt size = isRanked(source) ? OptionalInt.empty() : RankedDataSource.sizeOf(source);
    if (size.isEmpty()) {
      return source;
    }
    if (!canSubclass(source.getClass())) {
      log.warn(
          ("Duppy cannot rank the connections of the bean '%s' and keep its type, since %s is final"
                  + " or has final methods. Make the bean a RankedDataSource of that pool.")
              .formatted(name, source.getClass().getName()));
      return source;
    }
    WeakReference<DataSource> known = proxies.get(source);
    DataSource proxy = known == null ? null : known.get();
    if (proxy == null) {
      proxy = proxyOf(source, size.getAsInt());
      proxies.put(source, new WeakReference<>(proxy));
    }
    return proxy;
  }

  private static boolean isRanked(DataSource source) {
    try {
      return source.isWrapperFor(RankedDataSource.class);
    } catch (SQLException | RuntimeException untold) {
      return false;
    }
  }

  /** A final method would run on the proxy's own fields, which are empty. */
  private static boolean canSubclass(Class<?> type) {
    return Proxy.isProxyClass(type)
        || (!Modifier.isFinal(type.getModifiers())
            && Arrays.stream(ClassUtils.getUserClass(type).getMethods())
                .filter(method -> !method.getDeclaringClass().equals(Object.class))
                .mapToInt(Method::getModifiers)
                .noneMatch(each -> Modifier.isFinal(each) && !Modifier.isStatic(each)));
  }

  private DataSource proxyOf(DataSource pool, int size) {
    RankedDataSource ranked =
        RankedDataSource.of(tiers.get().scheduler, pool, size)
            .reservePercent(PERCENT_RESERVED, tiers.get().normal.rank());
    ProxyFactory factory = new ProxyFactory(pool);
    factory.setProxyTargetClass(true);
    factory.addInterface(PoolProxy.class);
    factory.addAdvice((MethodInterceptor) call -> answer(call, ranked));
    return (DataSource) factory.getProxy(pool.getClass().getClassLoader());
  }

  private static @Nullable Object answer(MethodInvocation call, RankedDataSource ranked)
      throws Throwable {
    @Nullable Object[] arguments = call.getArguments();
    boolean asksForLine = arguments.length == 1 && RankedDataSource.class.equals(arguments[0]);
    return switch (call.getMethod().getName()) {
      case "getConnection" -> {
        Class<?>[] types = call.getMethod().getParameterTypes();
        if (types.length == 0) {
          yield ranked.getConnection();
        }
        yield Arrays.equals(types, new Class<?>[] {String.class, String.class})
            ? ranked.getConnection((String) arguments[0], (String) arguments[1])
            : call.proceed();
      }
      case "isWrapperFor" -> asksForLine ? true : call.proceed();
      case "unwrap" -> asksForLine ? ranked : call.proceed();
      case "getWrappedObject" -> call.getThis();
      default -> call.proceed();
    };
  }
}
