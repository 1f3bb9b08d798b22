package duppy.spring;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Reads {@link Tier}, and tells the jobs among a bean's methods from its handlers. */
final class TierMarks {
  private TierMarks() {}

  /** Returns the tier's name as it was typed, or null. */
  static @Nullable String of(Method method, Class<?> type) {
    Tier own = on(AopUtils.getMostSpecificMethod(method, type));
    Tier mark = own != null ? own : AnnotatedElementUtils.findMergedAnnotation(type, Tier.class);
    return mark == null ? null : mark.value();
  }

  static @Nullable Tier on(Method method) {
    return AnnotatedElementUtils.findMergedAnnotation(method, Tier.class);
  }

  /** Returns whether a method is marked, and must be taken through its gate by a proxy. */
  static boolean isJob(Method declared, Class<?> type) {
    if (of(declared, type) == null
        || ReflectionUtils.isObjectMethod(declared)
        || isReactive(declared)) {
      return false;
    }
    Method method = AopUtils.getMostSpecificMethod(declared, type);
    List<String> annotations =
        MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).stream()
            .map(annotation -> annotation.getType().getName())
            .toList();
    boolean isOfController = AnnotatedElementUtils.hasAnnotation(type, Controller.class);
    if (isOfController && anyStartsWith(annotations, "org.springframework.web.")) {
      // Its request has chosen a tier, perhaps another than this.
      return false;
    }
    if (on(method) != null) {
      return true;
    }
    if (Modifier.isPrivate(method.getModifiers()) || Modifier.isStatic(method.getModifiers())) {
      return false;
    }
    // A controller's helpers must not cost it a proxy. Its listeners and scheduled methods do.
    return !isOfController
        || (anyStartsWith(annotations, "org.springframework.")
            && !anyStartsWith(annotations, "org.springframework.beans."));
  }

  /** Such a method only describes work, and its caller may be an event loop that must not wait. */
  private static boolean isReactive(Method method) {
    return ClassUtils.getAllInterfacesForClassAsSet(method.getReturnType()).stream()
        .anyMatch(TierMarks::isPublisher);
  }

  private static boolean isPublisher(Class<?> type) {
    return type.getName().equals("org.reactivestreams.Publisher")
        || Arrays.stream(type.getInterfaces()).anyMatch(TierMarks::isPublisher);
  }

  private static boolean anyStartsWith(List<String> names, String prefix) {
    return names.stream().anyMatch(name -> name.startsWith(prefix));
  }
}
