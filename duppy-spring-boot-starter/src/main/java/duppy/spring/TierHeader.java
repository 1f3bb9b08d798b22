package duppy.spring;

import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestInitializer;

/** Tells the hosts of {@code duppy.propagate-to} the tier of each call to them. */
final class TierHeader implements ClientHttpRequestInitializer {
  private static final Pattern HOST =
      Pattern.compile(
          "(?:https?://)?(?<any>\\*\\.)?(?<host>[a-z0-9_.-]+|\\[[0-9a-f:.]+])(?::(?<port>\\d{1,5}))?/?");

  /** A port of -1 is any. */
  private record Target(String host, boolean isDomain, int port) {
    boolean matches(Target called) {
      return (isDomain ? called.host.endsWith("." + host) : called.host.equals(host))
          && (port < 0 || port == called.port);
    }
  }

  private final Supplier<Tiers> tiers;
  private final List<Target> targets;

  TierHeader(Supplier<Tiers> tiers, List<String> hosts) {
    this.tiers = tiers;
    targets = hosts.stream().filter(host -> !host.isBlank()).map(TierHeader::require).toList();
  }

  boolean hasTargets() {
    return !targets.isEmpty();
  }

  private static Target require(String typed) {
    Target target = parse(typed, -1);
    if (target == null) {
      throw new SetupException(
          "duppy.propagate-to cannot have \"" + typed + "\".",
          "Give hosts such as stock, stock.internal:8080 or *.internal, with commas between.");
    }
    return target;
  }

  private static @Nullable Target parse(String text, int usualPort) {
    Matcher parts = HOST.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      return null;
    }
    String port = parts.group("port");
    return new Target(
        parts.group("host"),
        parts.group("any") != null,
        port == null ? usualPort : Integer.parseInt(port));
  }

  @Override
  public void initialize(ClientHttpRequest request) {
    URI uri = request.getURI();
    // Not getHost, which is null for a name with an underscore.
    String authority = requireNonNullElse(uri.getRawAuthority(), "");
    Target called =
        parse(
            authority.substring(authority.lastIndexOf('@') + 1),
            "https".equalsIgnoreCase(uri.getScheme()) ? 443 : 80);
    if (called != null
        && targets.stream().anyMatch(target -> target.matches(called))
        && !request.getHeaders().containsHeader(Tiers.HEADER)) {
      tiers.get().current().ifPresent(tier -> request.getHeaders().set(Tiers.HEADER, tier.name()));
    }
  }
}
