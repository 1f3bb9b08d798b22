package duppy.spring;

import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Unlike Spring Boot's condition on a property, this does not take a misspelt value for false. */
final class OnDuppyEnabled extends SpringBootCondition {
  @Override
  public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata type) {
    boolean isEnabled =
        Binder.get(context.getEnvironment())
            .bind("duppy.enabled", Boolean.class)
            .orElseGet(() -> true);
    return new ConditionOutcome(isEnabled, "duppy.enabled is " + isEnabled);
  }
}
