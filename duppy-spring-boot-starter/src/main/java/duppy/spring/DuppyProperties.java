package duppy.spring;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The properties as they were typed. {@code spring-configuration-metadata.json} describes them. */
@ConfigurationProperties("duppy")
record DuppyProperties(
    @DefaultValue("true") boolean enabled,
    @DefaultValue("auto") RankedThreads rankedThreads,
    @Nullable String pool,
    @DefaultValue List<String> propagateTo,
    @DefaultValue Map<String, TierProperties> tiers) {

  enum RankedThreads {
    AUTO,
    REQUIRED,
    OFF
  }

  /** The limits are text, since each may be {@code none}. */
  record TierProperties(
      @Nullable Integer rank,
      @DefaultValue List<String> paths,
      @Nullable String maxWait,
      @Nullable String maxPending,
      @Nullable String minShare) {
    boolean setsLimit() {
      return maxWait != null || maxPending != null || minShare != null;
    }
  }
}
