package duppy.spring;

import static java.util.Objects.requireNonNull;

import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextType;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** The management port has a context of its own, which takes no filter from the application's. */
@ManagementContextConfiguration(value = ManagementContextType.CHILD, proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@Conditional(ManagementServerConfiguration.OnGatesInParent.class)
@Import(ServerConfiguration.class)
class ManagementServerConfiguration {
  /** A condition on a bean would be tested only after the import had been made. */
  static final class OnGatesInParent implements org.springframework.context.annotation.Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata type) {
      return requireNonNull(context.getBeanFactory()).containsBean("duppyRequestGates");
    }
  }
}
