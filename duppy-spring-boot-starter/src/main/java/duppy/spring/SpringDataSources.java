package duppy.spring;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Field;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.util.ReflectionUtils;

/** Reaches the pools behind Spring's lazy proxies and routers, which need not be beans. */
final class SpringDataSources {
  private SpringDataSources() {}

  /** Returns false, and does nothing, if {@code source} is neither. */
  static boolean replaceTargets(DataSource source, UnaryOperator<DataSource> replace) {
    if (source instanceof DelegatingDataSource) {
      // Not by its getter, which a subclass may answer only for a request's tenant.
      replaceField(source, DelegatingDataSource.class, "targetDataSource", replace);
      if (source instanceof LazyConnectionDataSourceProxy) {
        replaceField(source, LazyConnectionDataSourceProxy.class, "readOnlyDataSource", replace);
      }
      return true;
    }
    AbstractRoutingDataSource router = routerIn(source);
    if (router != null) {
      // Its setters would have it resolve its keys and names a second time.
      if (fieldOf(router, AbstractRoutingDataSource.class, "resolvedDataSources") == null) {
        return true;
      }
      Map<Object, DataSource> targets = new HashMap<>(router.getResolvedDataSources());
      targets.replaceAll((_, target) -> replace.apply(target));
      setField(router, AbstractRoutingDataSource.class, "resolvedDataSources", targets);
      replaceField(router, AbstractRoutingDataSource.class, "resolvedDefaultDataSource", replace);
    }
    return router != null;
  }

  private static @Nullable AbstractRoutingDataSource routerIn(DataSource source) {
    try {
      Object router =
          source instanceof AbstractRoutingDataSource
                  || !source.isWrapperFor(AbstractRoutingDataSource.class)
              ? source
              : source.unwrap(AbstractRoutingDataSource.class);
      return requireNonNullElse(AopProxyUtils.getSingletonTarget(router), router)
              instanceof AbstractRoutingDataSource found
          ? found
          : null;
    } catch (SQLException | RuntimeException untold) {
      return null;
    }
  }

  private static void replaceField(
      Object holder, Class<?> type, String name, UnaryOperator<DataSource> replace) {
    if (fieldOf(holder, type, name) instanceof DataSource target) {
      setField(holder, type, name, replace.apply(target));
    }
  }

  private static @Nullable Object fieldOf(Object holder, Class<?> type, String name) {
    return ReflectionUtils.getField(field(type, name), holder);
  }

  private static void setField(Object holder, Class<?> type, String name, Object value) {
    ReflectionUtils.setField(field(type, name), holder, value);
  }

  private static Field field(Class<?> type, String name) {
    Field field =
        requireNonNull(
            ReflectionUtils.findField(type, name),
            () -> "This version of " + type.getName() + " has no field " + name + ".");
    ReflectionUtils.makeAccessible(field);
    return field;
  }
}
